"""Pointing at an answer in a text."""
