"""What a call raises. Each error keeps its members through pickle, as process pools need."""
from collections.abc import Mapping, Sequence
from typing import Any

from ._results import Diagnostic


class Error(Exception):
    """The base of all. `diagnostics` has what the job said before it failed."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)


class CompileError(Error):
    """The module or the pipeline is at fault. The message has each error with its place."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = (),
                 stats: Mapping[str, Any] | None = None, log: str = "") -> None:
        super().__init__(message, diagnostics)
        self.stats = dict(stats or {})
        self.log = log


class RefusedError(Error):
    """The daemon answered with an error of the protocol, whose `data` this has."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = (),
                 data: Mapping[str, Any] | None = None) -> None:
        super().__init__(message, diagnostics)
        self.data = dict(data or {})
        self.reason: str = self.data.get("reason", "")


class UnavailableError(Error, ConnectionError):
    """No daemon could be reached or started, so the job was not run."""


class LostError(Error, ConnectionError):
    """The connection ended before the answer each time."""


class DeadlineError(Error, TimeoutError):
    """The call's timeout has passed."""
