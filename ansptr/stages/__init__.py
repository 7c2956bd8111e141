"""The stages, as the functions that users call."""
