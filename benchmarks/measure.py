"""Run a command as its own process, and take its time and peak memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(*arguments: object, python: str = sys.executable) -> Measured:
    """Run Python with these arguments."""
    began = time.perf_counter()
    with subprocess.Popen([python, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Measured(time.perf_counter() - began, kilobytes / 1024, output)
