"""Where work runs: threads or a cluster, with progress bars and checkpoints."""
