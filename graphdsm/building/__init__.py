"""Every way in which layers come to be: build, add, fuse, align and embed."""
