"""SIGTERM and Ctrl-C wait for a checkpoint, or for the end of an import."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class _Interrupt(BaseException):
    """No `except Exception` on its way may catch it."""


class DeferredStop:
    def __init__(self) -> None:
        self.received: int | None = None
        self._may_interrupt = False

    @contextmanager
    def listening(self) -> Iterator[None]:
        """On leaving, a signal that came meanwhile goes to the program's own handler."""
        numbers = (
            (signal.SIGTERM, signal.SIGINT) if threading.current_thread() is threading.main_thread() else ()
        )
        handlers = {
            number: signal.signal(number, self._receive)
            for number in numbers
            if signal.getsignal(number) is not None
        }
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            if self.received:
                signal.raise_signal(self.received)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """For long work that changes nothing, which a signal abandons."""
        with suppress(_Interrupt):
            self._may_interrupt = True
            try:
                yield
            finally:
                self._may_interrupt = False

    def _receive(self, number: int, _: object) -> None:
        self.received = number
        if self._may_interrupt:
            self._may_interrupt = False
            raise _Interrupt
