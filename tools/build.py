"""Write the extension for all platforms, with its libraries and its manual, to out/muster.zip."""

import argparse
import json
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

import wheels
from environment import PROJECT, python_with, run, say

_MANIFEST = "blender_manifest.toml"


def _sources() -> Iterator[Path]:
    """The files that pip installs too."""
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))
    for name in (
        "LICENSE",
        *settings["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"],
    ):
        for path in (PROJECT / name, *sorted((PROJECT / name).rglob("*"))):
            if path.is_file() and path.suffix != ".pyc" and not path.name.startswith("."):
                yield path


def build(target: Path) -> None:
    python = python_with("build", "markdown-it-py==4.*", "mdit-py-plugins==0.*")
    libraries = {f"wheels/{path.name}": path for path in wheels.fetched(python)}
    listed = f"wheels = {json.dumps([f'./{name}' for name in libraries], indent=2)}\n"
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        run([python, PROJECT / "tools" / "manual.py", Path(folder, "manual")], quiet=True)
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(_MANIFEST, listed + (PROJECT / _MANIFEST).read_text("utf-8"))
            for path in _sources():
                archive.write(path, path.relative_to(PROJECT))
            for path in sorted(Path(folder).rglob("*")):
                if path.is_file():
                    archive.write(path, path.relative_to(folder))
            for name, path in libraries.items():
                archive.write(path, name, zipfile.ZIP_STORED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=PROJECT / "out", help="the folder to write to")
    path = parser.parse_args().out / "muster.zip"
    build(path)
    say(f"Wrote {path}. Drag it into Blender")
