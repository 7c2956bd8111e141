"""From tokens to what a network reads: vectors, windows, buckets, padding and masks."""
