"""The machine: workers, progress, paths, atomic writes, vector instructions and pretrained checkpoints."""
