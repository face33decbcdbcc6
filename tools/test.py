"""Run all tests: the core under plain pytest, then the installed extension inside Blender."""

import argparse
import subprocess
import sys

import blender
from environment import PROJECT, pure_packages, python_with, say

_PYTEST = "pytest==9.2.0"
_TOOLS = (_PYTEST, "hypothesis", "scipy", "fake-bpy-module-4.3")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    parser.add_argument("--only", choices=("core", "blender"), help="run one half")
    parser.add_argument(
        "--debian", choices=blender.SUITES, help="use Debian's Blender of this suite"
    )
    parser.add_argument("--old-numpy", action="store_true", help="run the core on numpy 1.x")
    options, rest = parser.parse_known_args()
    old_numpy = "numpy==1.24.*" if sys.version_info < (3, 12) else "numpy<2"
    python = (
        python_with("old-numpy", old_numpy, *_TOOLS)
        if options.old_numpy
        else python_with("tests", "numpy", *_TOOLS)
    )
    failed = 0
    if options.only != "blender":
        say("Core tests")
        failed |= subprocess.run(
            [python, "-m", "pytest", "-q", *rest], cwd=PROJECT, check=False
        ).returncode
    if options.only != "core":
        packages = pure_packages(python, _PYTEST)
        with blender.with_muster(options.debian, [PROJECT.parent / "shared"]) as app:
            say("Blender tests")
            failed |= app.script(
                PROJECT / "tests" / "blender" / "main.py", packages, *rest, display=True
            )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
