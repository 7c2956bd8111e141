"""Tokens with offsets, and what can be told from a word alone."""
