"""When to send a job again. The figures are those of the C library: see docs/daemon.md."""
import random

from ._errors import Error, LostError, RefusedError, UnavailableError

MOST_FAILURES = 3  # The job itself may be the cause, so these are few.
MOST_ABSENCES = 7  # Two to four seconds, for a daemon to be restarted.
MOST_LOSSES = 7  # After the first the job is isolated, so other jobs cause the rest.
PATIENCE_SECONDS = 120
FIRST_WAIT_SECONDS = 0.02
MOST_DOUBLINGS = 6

# The generator of the module `random` is the program's, which may have seeded it.
_chance = random.SystemRandom()


class Retry:
    """The attempts at one job so far."""

    def __init__(self) -> None:
        self.retries = self.losses = self._failures = self._absences = 0
        self._waited = 0.0

    def wait_after(self, error: Error) -> float | None:
        """The seconds until the next attempt, or None to give up."""
        data = error.data if isinstance(error, RefusedError) else {}
        reason, least = data.get("reason"), data.get("retry_after_ms", 0) / 1000
        if reason == "overloaded" and least and "limit" in data:
            worthwhile = self._waited + least <= PATIENCE_SECONDS
        elif reason == "overloaded":
            self._failures += 1
            worthwhile = self._failures <= MOST_FAILURES
        elif isinstance(error, LostError):
            self.losses += 1
            worthwhile = self.losses <= MOST_LOSSES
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
