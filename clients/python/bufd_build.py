"""Builds the package for pip, as PEP 517 and PEP 660 describe.

With a backend from an index, pip could not install it on a build machine that has no network.
"""
import base64
import hashlib
import io
import tarfile
import zipfile
from pathlib import Path

from bufd import __version__

NAME = f"bufd-{__version__}"
METADATA = f"""Metadata-Version: 2.1
Name: bufd
Version: {__version__}
Summary: Client of bufd, a compiler service that bufferizes MLIR
License: Apache-2.0
Requires-Python: >=3.10
Classifier: Typing :: Typed
""".encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: bufd\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _read(*patterns: str) -> dict[str, bytes]:
    return {path.as_posix(): path.read_bytes()
            for pattern in patterns for path in sorted(Path().glob(pattern))}


def _package() -> dict[str, bytes]:
    return _read("bufd/*.py", "bufd/py.typed")


def _write_wheel(folder: str, files: dict[str, bytes]) -> str:
    info, name = f"{NAME}.dist-info", f"{NAME}-py3-none-any.whl"
    files = {**files, f"{info}/METADATA": METADATA, f"{info}/WHEEL": WHEEL}
    record = ""
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        record += f"{path},sha256={digest.decode()},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    with zipfile.ZipFile(Path(folder, name), "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return name


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    return _write_wheel(wheel_directory, _package())


def build_editable(wheel_directory: str, config_settings: object = None,
                   metadata_directory: object = None) -> str:
    return _write_wheel(wheel_directory, {"bufd.pth": bytes(Path.cwd()) + b"\n"})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = {**_package(), **_read("bufd_build.py", "pyproject.toml"), "PKG-INFO": METADATA}
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(f"{NAME}/{path}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return f"{NAME}.tar.gz"
