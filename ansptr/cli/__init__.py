"""Arguments and printing. A command imports its stage late, so that `--help` answers at once."""
