"""The libraries that the zip carries. `wheels.sha256` pins each file."""

import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from environment import CACHE, SetupError, run, say

_FOLDER = CACHE / "wheels"


def pinned() -> dict[str, str]:
    """The SHA-256 of each wheel, by its file's name."""
    lines = Path(__file__).with_suffix(".sha256").read_text().splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def _is_intact(path: Path, digest: str) -> bool:
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == digest


def _download(python: Path, name: str, digest: str) -> None:
    project, version, interpreter, abi, platforms = name.removesuffix(".whl").split("-")
    target = ["--python-version", "311" if abi in ("none", "abi3") else interpreter[2:]]
    target += ["--abi", abi, "--platform", platforms.split(".")[0], "--only-binary=:all:"]
    with tempfile.TemporaryDirectory(dir=_FOLDER) as folder:
        download = [python, "-m", "pip", "download", "--no-deps", "--dest", folder]
        run([*download, *target, f"{project}=={version}"], quiet=True)
        if not _is_intact(Path(folder, name), digest):
            raise SetupError(f"The download of {name} does not have its pinned hash")
        Path(folder, name).replace(_FOLDER / name)


def fetched(python: Path) -> list[Path]:
    """All wheels, with their hashes checked. The pip of `python` gets those that are missing."""
    _FOLDER.mkdir(parents=True, exist_ok=True)
    pins = pinned()
    if missing := [name for name in pins if not _is_intact(_FOLDER / name, pins[name])]:
        say(f"Downloading {len(missing)} wheels to {_FOLDER}")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda name: _download(python, name, pins[name]), missing))
    return [_FOLDER / name for name in pins]
