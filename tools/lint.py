"""Run ruff on all code, and mypy on the package as pip installs it."""

import tempfile
from pathlib import Path

from environment import PROJECT, python_with, run, say


def main() -> None:
    python = python_with(
        "lint",
        "ruff==0.17.8",
        "mypy==2.5.0",
        "numpy==2.4.6",
        "fake-bpy-module-4.3==20260730",
        "resvg-py==0.5.0",
    )
    say("ruff")
    run([python, "-m", "ruff", "check", PROJECT])
    run([python, "-m", "ruff", "format", "--check", PROJECT])
    with tempfile.TemporaryDirectory() as folder:
        say("pip install, and mypy")
        run([python, "-m", "pip", "install", "--no-deps", "--target", folder, PROJECT], quiet=True)
        run(
            [
                python,
                "-I",
                "-c",
                f"import sys; sys.path.append({folder!r}); import muster.core.motion.player",
            ]
        )
        settings = (
            "--config-file",
            PROJECT / "pyproject.toml",
            "--cache-dir",
            Path(folder, "cache"),
        )
        run([python, "-m", "mypy", *settings, Path(folder, "muster")])


if __name__ == "__main__":
    main()
