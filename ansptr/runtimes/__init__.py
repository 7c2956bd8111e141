"""A stored network as a function."""
