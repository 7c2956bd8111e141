"""Text to ids and vectors, for words and for word pieces."""
