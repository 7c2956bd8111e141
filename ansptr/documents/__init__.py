"""Ask a collection of files: extract their text, retrieve passages, and read the best."""
