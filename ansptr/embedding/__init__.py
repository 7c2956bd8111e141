"""Word vectors from a corpus: training them, and looking into them."""
