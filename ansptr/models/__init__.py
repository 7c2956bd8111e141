"""Keras layers and models, written in `keras.ops`. Sequences inside are (time, batch, width)."""
