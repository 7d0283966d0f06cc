"""The machine: workers, compiled loops, vector instructions, files, downloads, progress and pretrained models."""
