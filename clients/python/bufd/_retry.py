"""When to send a job again. The figures are those of the C library: see docs/daemon.md."""
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import Error, LostError, RefusedError, UnavailableError
from ._wire import seconds_until

MOST_FAILURES = 3  # The job itself may be the cause, so these are few.
MOST_ABSENCES = 7  # Two to four seconds, for a daemon to be restarted.
PATIENCE_SECONDS = 120
FIRST_WAIT_SECONDS = 0.02
MOST_DOUBLINGS = 6

# The generator of the module `random` is the program's, which may have seeded it.
_chance = random.SystemRandom()


class Retry:
    """The attempts at one job so far."""

    def __init__(self) -> None:
        self.retries = self.failures = self._absences = 0
        self._waited = 0.0

    def wait_after(self, error: Error) -> float | None:
        """The seconds until the next attempt, or None to give up."""
        data = error.data if isinstance(error, RefusedError) else {}
        reason, least = data.get("reason"), data.get("retry_after_ms", 0) / 1000
        if reason == "overloaded" and least and "limit" in data:
            worthwhile = self._waited + least <= PATIENCE_SECONDS
        elif reason == "overloaded" or isinstance(error, LostError):
            self.failures += 1
            worthwhile = self.failures <= MOST_FAILURES
        elif reason == "draining" or isinstance(error, UnavailableError):
            self._absences += 1
            worthwhile = self._absences <= MOST_ABSENCES
        else:
            worthwhile = False
        if not worthwhile:
            return None
        # Chance keeps the clients of one daemon from all coming back at once.
        wait: float = max(FIRST_WAIT_SECONDS * 2 ** min(self.retries, MOST_DOUBLINGS), least)
        wait *= _chance.uniform(1, 1.5)
        self.retries += 1
        self._waited += wait
        return wait


class Turns:
    """A daemon that dies takes all its jobs with it, and nothing tells which was the cause. So each
    of them is sent again alone, and only the cause can be lost a second time."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = self._lone = 0  # Those that must be alone count while they wait, too.

    @contextmanager
    def take(self, alone: bool, deadline: float | None) -> Iterator[None]:
        has_begun = False
        try:
            with self._changed:
                self._lone += alone
                while self._running if alone else self._lone:
                    self._changed.wait(seconds_until(deadline))
                self._running += 1
                has_begun = True
            yield
        finally:
            with self._changed:
                self._running -= has_begun
                self._lone -= alone
                self._changed.notify_all()
