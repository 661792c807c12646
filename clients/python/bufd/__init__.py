"""A client of bufd, a compiler service that bufferizes MLIR.

    with bufd.Client() as client:
        print(client.compile(source, "one-shot-bufferize").text)

docs/python.md in bufd's manual has the rest.
"""
from ._client import Client
from ._errors import CompileError, DeadlineError, Error, LostError, RefusedError, UnavailableError
from ._results import Buffer, Diagnostic, Result

__version__ = "0.1.0"
__all__ = ["Buffer", "Client", "CompileError", "DeadlineError", "Diagnostic", "Error", "LostError",
           "RefusedError", "Result", "UnavailableError"]
