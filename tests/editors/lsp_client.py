"""A small LSP client, for the tests and the benchmark of bufd-lsp."""
import json
import subprocess
from typing import Any

URI = "file:///nowhere/a.mlir"


def frame(message: dict[str, Any]) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def span(line: int, start: int, end: int) -> dict[str, Any]:
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


class Client:
    def __init__(self, program: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([program], stdin=pipe, stdout=pipe)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.last_id = self.version = 0
        self.passed_over: list[Any] = []

    def write(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def read(self) -> Any:
        header = self.output.readline()
        assert header and self.output.readline() == b"\r\n", "the server has gone"
        return json.loads(self.output.read(int(header.split(b":")[1])))

    def notify(self, method: str, **params: Any) -> None:
        self.write(frame({"method": method, "params": params}))

    def request(self, method: str, **params: Any) -> Any:
        """Gives the result, or the code of the error."""
        self.last_id += 1
        self.write(frame({"id": self.last_id, "method": method, "params": params}))
        while "method" in (message := self.read()):
            self.passed_over.append(message)
        assert message["id"] == self.last_id
        return message["error"]["code"] if "error" in message else message["result"]

    def diagnostics(self) -> Any:
        while (params := self.read().get("params", {})).get("version") != self.version:
            pass
        return params["diagnostics"]

    def open(self, text: str, uri: str = URI) -> Any:
        self.version += 1
        self.notify("textDocument/didOpen",
                    textDocument={"uri": uri, "version": self.version, "text": text})
        return self.diagnostics()

    def change(self, *changes: dict[str, Any]) -> Any:
        self.version += 1
        self.notify("textDocument/didChange", textDocument={"uri": URI, "version": self.version},
                    contentChanges=changes)
        return self.diagnostics()

    def ask(self, method: str, line: int = 0, character: int = 0, **params: Any) -> Any:
        return self.request("textDocument/" + method, textDocument={"uri": URI},
                            position={"line": line, "character": character}, **params)

    def close(self) -> int:
        """Ends the input, and gives the exit status."""
        self.process.communicate()
        return self.process.returncode
