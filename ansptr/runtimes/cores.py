"""The cores that this process may use."""

from functools import cache


@cache
def cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    from joblib import cpu_count

    return int(cpu_count())
