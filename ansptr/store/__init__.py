"""Outputs that appear whole or not at all, and the manifests that describe them."""
