"""Where a daemon is, and who may be trusted to be one."""
import os
import pwd
import re
import socket
import struct
import subprocess
from pathlib import Path

from ._errors import Error, UnavailableError

SHORT_PATH_BYTES = 107
# As in the C library: a peer that has vanished is noticed within two minutes.
TCP_OPTIONS = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
               (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
               (socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60),
               (socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 10),
               (socket.IPPROTO_TCP, socket.TCP_KEEPCNT, 6)]


class Address:
    def __init__(self, text: str) -> None:
        parts = re.fullmatch(r"unix:(.+)|tcp:(?:\[(.+)\]|([^:]+)):([0-9]{1,5})", text, re.DOTALL)
        if not parts or int(parts[4] or 0) > 65535:
            raise ValueError(f"{text!r} is not an address: write unix:PATH or tcp:HOST:PORT")
        self.text = text
        self.is_tcp = not parts[1]
        # It must still be the same socket if the program changes its working folder.
        self._path = Path(parts[1] or "/").absolute()
        self._host, self._port = parts[2] or parts[3], int(parts[4] or 0)

    def connect(self, timeout: float) -> socket.socket:
        if self.is_tcp:
            connection = socket.create_connection((self._host, self._port), timeout)
            for option in TCP_OPTIONS:
                connection.setsockopt(*option)
            return connection
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(timeout)
            self._connect_unix(connection)
            self._check_user(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _connect_unix(self, connection: socket.socket) -> None:
        if len(bytes(self._path)) <= SHORT_PATH_BYTES:
            connection.connect(bytes(self._path))
            return
        folder = os.open(self._path.parent, os.O_PATH)  # A descriptor gives it a short name.
        try:
            connection.connect(f"/proc/self/fd/{folder}/{self._path.name}")
        finally:
            os.close(folder)

    def _check_user(self, connection: socket.socket) -> None:
        """Whoever listens gets our modules and chooses our output, so nothing is sent before."""
        credentials = struct.Struct("iII")
        _, user, _ = credentials.unpack(
            connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size))
        named = os.environ.get("BUFD_SERVER_USER", "")
        try:
            if user in (0, os.geteuid()) or named == str(user) or pwd.getpwnam(named)[2] == user:
                return
        except KeyError:
            pass
        raise Error(f"the daemon on {self.text} runs as user {user}, not as you or root; "
                    f"to trust it, set BUFD_SERVER_USER={user}")


def start_own_daemon(program: str, timeout: float | None) -> Address:
    """The program knows where the daemon of its build listens, and how clients take turns."""
    try:
        ended = subprocess.run([program, "start"], stdin=subprocess.DEVNULL, capture_output=True,
                               env={**os.environ, "BUFD_SERVER": ""}, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    except OSError as error:
        raise UnavailableError(f"cannot run {program!r}: {error.strerror}; install bufd, or give "
                               "Client its program or a daemon's address") from None
    if ended.returncode != 0:
        raise UnavailableError(os.fsdecode(ended.stderr).strip() or f"{program} started no daemon")
    return Address(os.fsdecode(ended.stdout).removesuffix("\n"))


def find_token(token: str | None, file: str | os.PathLike[str] | None) -> str:
    file = file or os.environ.get("BUFD_TOKEN_FILE")
    if token is None:
        token = Path(file).read_text("utf-8-sig") if file else os.environ.get("BUFD_TOKEN")
    if not token:
        raise ValueError("TCP needs a token; give token, token_file, $BUFD_TOKEN_FILE or "
                         "$BUFD_TOKEN")
    return token.strip()
