"""The client: each attempt has a connection of its own, since a balancer places connections."""
from __future__ import annotations

import math
import os
import socket
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any
from weakref import WeakSet

from ._address import Address, find_token, start_own_daemon
from ._errors import CompileError, DeadlineError, Error, LostError, RefusedError, UnavailableError
from ._results import Result
from ._retry import Retry
from ._wire import (Connection, Dialect, Emit, Pipeline, Reply, Request, Source, compile_request,
                    seconds_until)

CONNECT_SECONDS = 10.0
LONGEST_SECONDS = 2**31 // 1000  # The system can wait no longer at a time.


class Client:
    """Sends jobs to a daemon. Any thread may use it, and it connects only when it is used.

    `address` is "unix:PATH" or "tcp:HOST:PORT". The default is $BUFD_SERVER, or else the user's own
    daemon, which `program` starts. For TCP the token is `token`, or else in `token_file`, in the
    file $BUFD_TOKEN_FILE or in $BUFD_TOKEN. `submit` keeps up to `connections` jobs under way: by
    default, two for each processor here.
    """

    def __init__(self, address: str | None = None, *, token: str | None = None,
                 token_file: str | os.PathLike[str] | None = None,
                 program: str | os.PathLike[str] = "bufd", connections: int | None = None) -> None:
        address = address or os.environ.get("BUFD_SERVER")
        self._address = Address(address) if address else None
        self._program = None if address else os.fspath(program)
        self._token = (find_token(token, token_file)
                       if self._address and self._address.is_tcp else None)
        self._has_reached = self._is_closed = False
        self._connections = 2 * len(os.sched_getaffinity(0)) if connections is None else connections
        self._start_afresh()
        _clients.add(self)

    def _start_afresh(self) -> None:
        self._threads = ThreadPoolExecutor(self._connections, "bufd")
        self._cancelled = threading.Event()
        self._lock = threading.Lock()
        self._sockets: set[socket.socket] = set()  # Under the lock.

    def compile(self, source: Source, pipeline: Pipeline = "", *, name: str | None = None,
                emit: Emit | None = None, dialects: Sequence[Dialect] = (),
                options: Mapping[str, Any] | None = None, interactive: bool = False,
                timeout: float | None = None) -> Result:
        """Runs a pipeline on a module, and raises CompileError if either is at fault.

        `source` is MLIR or JSON text, a JSON module as a mapping, or a Path to read. `name` is its
        name in diagnostics. `dialects` are descriptions, as mappings or Paths. `options` are named
        as the flags of bufd-opt, as in {"max-copies": 4}. `timeout` is in seconds, and covers
        queues and retries.
        """
        request = compile_request(source, pipeline, name, emit, dialects, options, interactive)
        return self._compile(request, self._begin(timeout))

    def submit(self, source: Source, pipeline: Pipeline = "", *, name: str | None = None,
               emit: Emit | None = None, dialects: Sequence[Dialect] = (),
               options: Mapping[str, Any] | None = None, interactive: bool = False,
               timeout: float | None = None) -> Future[Result]:
        """As `compile`, but it returns at once. The timeout starts now."""
        request = compile_request(source, pipeline, name, emit, dialects, options, interactive)
        return self._threads.submit(self._compile, request, self._begin(timeout))

    def hello(self, timeout: float | None = 30) -> dict[str, Any]:
        """The daemon's version, limits, options and passes."""
        params = {"token": self._token} if self._token else {}
        return self._call(Request("hello", params), self._begin(timeout)).result

    def status(self, timeout: float | None = 30) -> dict[str, Any]:
        """The daemon's queue, workers, memory and latency."""
        return self._call(Request("status", {}), self._begin(timeout)).result

    def close(self, *, cancel: bool = False) -> None:
        """Waits for the jobs that were submitted, or with `cancel` stops all jobs."""
        self._is_closed = True
        if cancel:
            with self._lock:
                self._cancelled.set()
                for peer in self._sockets:
                    with suppress(OSError):
                        peer.shutdown(socket.SHUT_RDWR)
        self._threads.shutdown(cancel_futures=cancel)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if error is None:
                self.close()
        finally:
            self.close(cancel=True)  # Also if the user interrupts that wait.

    def _begin(self, timeout: float | None) -> float | None:
        """Gives the deadline of a new call."""
        if self._is_closed:
            raise RuntimeError("the client is closed")
        return None if timeout is None or timeout > LONGEST_SECONDS else time.monotonic() + timeout

    def _compile(self, request: Request, deadline: float | None) -> Result:
        reply = self._call(request, deadline)
        stats, log = reply.result.get("stats", {}), "".join(reply.log)
        if not reply.result.get("ok"):
            errors = "\n".join(str(said) for said in reply.diagnostics if said.severity == "error")
            raise CompileError(errors or "it did not compile", reply.diagnostics, stats, log)
        return Result(reply.output.decode("utf-8", "surrogateescape"), tuple(reply.diagnostics),
                      stats, log)

    def _call(self, request: Request, deadline: float | None) -> Reply:
        retry = Retry()
        while True:
            try:
                if retry.losses and request.method == "compile":
                    return self._attempt_isolated(request, deadline)
                return self._attempt(request, deadline)
            except Error as error:
                if self._cancelled.is_set():
                    raise CancelledError from None
                # An address where nothing has ever listened is more likely wrong than restarting.
                is_wrong = isinstance(error, UnavailableError) and not self._has_reached
                wait = None if is_wrong else retry.wait_after(error)
                if wait is None:
                    raise
                if deadline is not None and time.monotonic() + wait >= deadline:
                    raise DeadlineError(f"no time is left to try again: {error}") from error
            self._cancelled.wait(wait)

    def _attempt_isolated(self, request: Request, deadline: float | None) -> Reply:
        """The job may be what killed a daemon, so it asks for a process of its own."""
        try:
            return self._attempt(replace(request, params={**request.params, "isolate": True}),
                                 deadline)
        except RefusedError as error:
            if error.reason != "invalid-params":
                raise
        return self._attempt(request, deadline)  # An earlier release does not know that member.

    def _attempt(self, request: Request, deadline: float | None) -> Reply:
        try:
            with self._connect(deadline) as connection:
                left = seconds_until(deadline)
                if left and request.method == "compile":
                    milliseconds = math.ceil(left * 1000)
                    request = replace(request,
                                      params={**request.params, "deadline_ms": milliseconds})
                return connection.exchange(request, deadline)
        except Error:
            raise
        except OSError as error:
            if deadline is not None and time.monotonic() >= deadline:
                raise DeadlineError("the daemon did not answer in time") from None
            raise LostError(f"the daemon closed the connection before it answered "
                            f"{request.params.get('name') or request.method!r}") from error

    @contextmanager
    def _connect(self, deadline: float | None) -> Iterator[Connection]:
        with closing(self._dial(deadline)) as connection:
            self._has_reached = True
            with self._lock:
                if self._cancelled.is_set():
                    raise CancelledError
                self._sockets.add(connection.socket)
            try:
                if self._token:
                    self._greet(connection, deadline)
                yield connection
            finally:
                with self._lock:
                    self._sockets.remove(connection.socket)

    def _dial(self, deadline: float | None) -> Connection:
        if self._cancelled.is_set():
            raise CancelledError
        if self._program and self._address:
            with suppress(UnavailableError):
                return _open(self._address, deadline)
        if self._program:
            self._address = start_own_daemon(self._program, seconds_until(deadline))
            self._has_reached = True
        assert self._address
        return _open(self._address, deadline)

    def _greet(self, connection: Connection, deadline: float | None) -> None:
        try:
            connection.exchange(Request("hello", {"token": self._token}), _soon(deadline))
        except OSError as error:
            seconds_until(deadline)
            # So does a proxy whose node has gone. No job was sent, so none is to blame.
            raise UnavailableError(f"{connection.address} did not answer hello") from error


_clients: WeakSet[Client] = WeakSet()


def _after_fork() -> None:
    """A child has none of its parent's threads, and must leave the parent's jobs alone."""
    for client in _clients:
        client._start_afresh()


os.register_at_fork(after_in_child=_after_fork)


def _soon(deadline: float | None) -> float:
    return min(time.monotonic() + CONNECT_SECONDS, math.inf if deadline is None else deadline)


def _open(address: Address, deadline: float | None) -> Connection:
    timeout = min(seconds_until(deadline) or math.inf, CONNECT_SECONDS)
    try:
        return Connection(address.connect(timeout), address.text)
    except OSError as error:
        seconds_until(deadline)
        reason = error.strerror or "timed out"
        raise UnavailableError(f"no daemon answers on {address.text}: {reason}") from None
