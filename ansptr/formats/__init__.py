"""File formats, one a module, each yielding the same `Example` record."""
