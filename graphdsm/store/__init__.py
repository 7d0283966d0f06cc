"""Where a network lives, in memory or in a folder, and how it is read and changed there."""
