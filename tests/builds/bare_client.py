"""A client that speaks the protocol itself, as users wrote them before there was a package."""
import json
import socket
import sys


def compile_module(path: str, source: str, pipeline: str) -> str:
    params = {"source": source, "pipeline": pipeline}
    request = {"jsonrpc": "2.0", "id": 1, "method": "compile", "params": params}
    pieces: list[str] = []
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.connect(path)
        daemon.sendall(json.dumps(request).encode() + b"\n")
        for message in map(json.loads, daemon.makefile("rb")):
            if message.get("method") == "output":
                pieces.append(message["params"]["text"])
            elif message.get("method") == "diagnostic":
                print("{severity}: {message}".format(**message["params"]), file=sys.stderr)
            elif message.get("result", {}).get("ok"):
                return "".join(pieces)
            elif "id" in message:
                raise RuntimeError(message.get("error", {}).get("message", "it did not compile"))
    raise ConnectionError("the daemon left before it answered")


sys.stdout.write(compile_module(sys.argv[1], sys.stdin.read(), sys.argv[2]))
