"""What a job gives."""
from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal


def _known(kind: Any, members: Mapping[str, Any]) -> dict[str, Any]:
    """A later daemon may send members that this release has no field for."""
    return {known.name: members[known.name] for known in fields(kind) if known.name in members}


@dataclass(frozen=True)
class Buffer:
    """What a remark of the options "explain" and "explain-types" is about."""

    type: str
    function: str | None = None
    bytes: int | None = None
    cause: str | None = None
    in_loop: bool = False
    result: int | None = None
    argument: int | None = None


@dataclass(frozen=True)
class Diagnostic:
    """What is unknown is None. Lines and columns count from 1, and columns in bytes."""

    severity: Literal["error", "warning", "remark", "note"]
    code: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    json_path: str | None = None
    notes: tuple[Diagnostic, ...] = ()
    buffer: Buffer | None = None
    role: str | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        heading = ": ".join(filter(None, (place, self.json_path, self.severity, self.message)))
        return "\n".join([heading, *map(str, self.notes)])


def read_diagnostic(members: Mapping[str, Any]) -> Diagnostic:
    known = _known(Diagnostic, members)
    known["notes"] = tuple(map(read_diagnostic, members.get("notes", ())))
    if "buffer" in members:
        known["buffer"] = Buffer(**_known(Buffer, members["buffer"]))
    return Diagnostic(**known)


@dataclass(frozen=True)
class Result:
    """A module that has compiled. `log` has its IR dumps and timings."""

    text: str = field(repr=False)
    diagnostics: tuple[Diagnostic, ...]
    stats: dict[str, Any]
    log: str = field(repr=False)

    def json(self) -> dict[str, Any]:
        """The module, if it was emitted as JSON."""
        module: dict[str, Any] = json.loads(self.text)
        return module
