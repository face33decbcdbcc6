"""Find or set up what the commands need: Blender, Python packages and Debian packages.

Everything but Debian's own packages goes into one cache folder, which is safe to delete.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("MUSTER_CACHE") or Path.home() / ".cache" / "muster")


class SetupError(SystemExit):
    """Ends the command with its message, and no traceback."""


def say(text: str) -> None:
    print(f"== {text}", flush=True)


def run(command: Sequence[str | Path], quiet: bool = False) -> None:
    """`quiet` shows the output only if the command fails."""
    output = subprocess.PIPE if quiet else None
    done = subprocess.run(command, stdout=output, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        raise SetupError(f"{(done.stdout or '')[-3000:]}\nFailed: {' '.join(map(str, command))}")


def as_root(command: Sequence[str]) -> list[str]:
    return [*([] if os.geteuid() == 0 else ["sudo"]), *command]


def install_debian_packages(*packages: str) -> None:
    if not shutil.which("apt-get"):
        raise SetupError(f"Please install: {', '.join(packages)}")
    say(f"Installing Debian packages on this machine: {', '.join(packages)}")
    run(as_root(["apt-get", "update"]), quiet=True)
    install = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]
    run(as_root(["env", "DEBIAN_FRONTEND=noninteractive", *install]), quiet=True)


def need_programs(**packages: str) -> None:
    """Each keyword is a program, with `_` for `-`, and its value is the Debian package."""
    missing = [
        package for name, package in packages.items() if not shutil.which(name.replace("_", "-"))
    ]
    if missing:
        install_debian_packages(*missing)


def python_with(name: str, *requirements: str, without_dependencies: Sequence[str] = ()) -> Path:
    """The interpreter of a cached virtual environment that has these packages."""
    folder = CACHE / f"python-{sys.version_info.major}.{sys.version_info.minor}-{name}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    receipt, wanted = folder / "receipt", " ".join((*requirements, *without_dependencies))
    if not receipt.exists() or receipt.read_text() != wanted:
        say(f"Installing {wanted} in {folder}")
        make = [sys.executable, "-m", "venv", "--clear", str(folder)]
        if subprocess.run(make, capture_output=True, check=False).returncode:
            install_debian_packages("python3-venv")
            run(make)
        run(
            [python, "-m", "pip", "install", "--only-binary=numpy,scipy", *requirements], quiet=True
        )
        if without_dependencies:
            run([python, "-m", "pip", "install", "--no-deps", *without_dependencies], quiet=True)
        receipt.write_text(wanted)
    return python


def pure_packages(python: Path, *requirements: str) -> Path:
    """A folder of pure-Python packages, which any Blender can import."""
    folder = CACHE / f"packages-{'-'.join(requirements).replace('=', '')}"
    if not folder.exists():
        say(f"Installing {' '.join(requirements)} in {folder}")
        partial = tempfile.mkdtemp(dir=CACHE)
        run([python, "-m", "pip", "install", "--target", partial, *requirements], quiet=True)
        Path(partial).rename(folder)
    return folder
