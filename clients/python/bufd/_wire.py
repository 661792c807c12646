"""Requests as bytes, and one exchange on a connection. docs/protocol.md has the messages."""
import json
import os
import re
import socket
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ._errors import DeadlineError, Error, RefusedError
from ._results import Diagnostic, read_diagnostic

Source = str | bytes | Mapping[str, Any] | os.PathLike[str]
Pipeline = str | Sequence[Mapping[str, Any]]
Dialect = Mapping[str, Any] | os.PathLike[str]
Emit = Literal["mlir", "generic", "json"]

# No MLIR text starts with a brace, other than the "{-#" of its resource section.
JSON_START = re.compile(rb"(?:\xEF\xBB\xBF)?\s*\{(?!-#)")


def _encode(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_plain)
    return text.encode("utf-8", "surrogateescape")


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


@dataclass(frozen=True)
class Request:
    method: str
    params: Mapping[str, Any]
    attachment: bytes = b""


def _dialect(dialect: Dialect) -> Mapping[str, Any]:
    if isinstance(dialect, Mapping):
        return dialect
    text = Path(dialect).read_text("utf-8", "surrogateescape")
    return {"name": os.fspath(dialect), "source": text}


def compile_request(source: Source, pipeline: Pipeline, name: str | None, emit: Emit | None,
                    dialects: Sequence[Dialect], options: Mapping[str, Any] | None,
                    interactive: bool) -> Request:
    """It shares nothing with the arguments, which the caller may change while the job waits."""
    if isinstance(source, os.PathLike):
        name, source = name or os.fspath(source), Path(source).read_bytes()
    elif isinstance(source, str):
        source = source.encode("utf-8", "surrogateescape")
    elif isinstance(source, Mapping):
        source = _encode(source)
    elif not isinstance(source, bytes):
        raise TypeError(f"a module is text, a mapping or a path, not a {type(source).__name__}; "
                        "for one of MLIR's own, pass str(module)")
    form = "json" if JSON_START.match(source) else "mlir"
    params = {"attached": {"form": form, "bytes": len(source)}, "name": name,
              "pipeline": pipeline or None, "emit": emit, "options": options,
              "dialects": [_dialect(dialect) for dialect in dialects],
              "priority": "interactive" if interactive else None, "progress": False}
    return Request("compile", json.loads(_encode(params).decode("utf-8", "replace")), source)


@dataclass
class Reply:
    result: dict[str, Any] = field(default_factory=dict)
    output: bytearray = field(default_factory=bytearray)
    log: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def seconds_until(deadline: float | None) -> float | None:
    if deadline is None:
        return None
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


class Connection:
    """Raises OSError if the peer goes away, and TimeoutError at the deadline."""

    def __init__(self, peer: socket.socket, address: str) -> None:
        self.socket = peer
        self.address = address
        self._reader = peer.makefile("rb")

    def close(self) -> None:
        self._reader.close()
        self.socket.close()

    def exchange(self, request: Request, deadline: float | None) -> Reply:
        # The daemon says little before it has the whole request, so neither side can block.
        line = _encode({"jsonrpc": "2.0", "id": 1, "method": request.method,
                        "params": request.params}) + b"\n"
        try:
            for part in filter(None, (line, request.attachment)):
                self.socket.settimeout(seconds_until(deadline))
                self.socket.sendall(part, socket.MSG_NOSIGNAL)
        except ConnectionError:
            pass  # Its last words may say why it has gone.
        reply = Reply()
        try:
            while not self._take_message(reply, deadline):
                pass
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Error(f"the reply from {self.address} is not in bufd's protocol") from error
        return reply

    def _take_message(self, reply: Reply, deadline: float | None) -> bool:
        """Tells whether it was the response."""
        self.socket.settimeout(seconds_until(deadline))
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            raise ConnectionResetError
        message = json.loads(line)
        if "error" in message:
            text, data = message["error"]["message"], message["error"].get("data", {})
            if data.get("reason") == "deadline":
                raise DeadlineError(text, reply.diagnostics)
            raise RefusedError(text, reply.diagnostics, data)
        if "method" not in message:
            reply.result = dict(message["result"])
            return True
        method, params = message["method"], message.get("params", {})
        raw = self._reader.read(params.get("bytes", 0))
        if method == "output":
            reply.output += raw
        elif method == "log":
            reply.log.append(params["text"])
        elif method == "diagnostic":
            reply.diagnostics.append(read_diagnostic(params))
        return False
