"""Run the tests: the core under plain pytest, and the installed extension inside Blender."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import blender
from environment import PROJECT, pure_packages, python_with, say

_PYTEST = "pytest==9.2.0"
_TOOLS = (_PYTEST, "hypothesis", "scipy", "pypdf", "segno", "fake-bpy-module-4.3")
_SEEN = [PROJECT.parent / "shared"]


def _python(has_old_numpy: bool) -> Path:
    old_numpy = "numpy==1.24.*" if sys.version_info < (3, 12) else "numpy<2"
    name, numpy = ("old-numpy", old_numpy) if has_old_numpy else ("tests", "numpy")
    return python_with(name, numpy, *_TOOLS)


def _in_lanes(halves: Sequence[str], options: argparse.Namespace, rest: list[str]) -> int:
    """Start each lane as a run of its own, on another half first, and print what each said."""

    def lane(number: int) -> int:
        failed = 0
        for half in halves[:: -1 if number % 2 else 1]:
            own = ["--lanes=1", f"--only={half}", *["--old-numpy"] * options.old_numpy]
            own += [f"--debian={options.debian}"] if options.debian else []
            done = subprocess.run(
                [sys.executable, __file__, *own, *rest],
                env=os.environ | {"MUSTER_LANES": taken},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
            say(f"Lane {number + 1}\n{done.stdout.decode(errors='replace')}")
            failed |= done.returncode
        return failed

    say(f"Running the tests in {options.lanes} lanes")
    with tempfile.TemporaryDirectory() as taken, ThreadPoolExecutor(options.lanes) as pool:
        return max(map(abs, pool.map(lane, range(options.lanes))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    parser.add_argument("--all", action="store_true", help="also run the long tests")
    parser.add_argument("--only", choices=("core", "blender"), help="run one half")
    parser.add_argument(
        "--debian", choices=blender.SUITES, help="use Debian's Blender of this suite"
    )
    parser.add_argument("--old-numpy", action="store_true", help="run the core on numpy 1.x")
    parser.add_argument("--lanes", type=int, default=2, help="how many run side by side")
    options, rest = parser.parse_known_args()
    if options.all:
        os.environ["MUSTER_ALL"] = "1"
    halves = [options.only] if options.only else ["blender", "core"]
    # All that they need is installed first, so that no two lanes do that at once.
    python = _python(options.old_numpy)
    if "blender" in halves:
        packages = pure_packages(python, _PYTEST, "pypdf")
        blender.set_up(options.debian)
    if options.lanes > 1:
        return int(bool(_in_lanes(halves, options, rest)))
    failed = 0
    if "core" in halves:
        say("Core tests")
        failed |= subprocess.run(
            [python, "-m", "pytest", "-q", *rest], cwd=PROJECT, check=False
        ).returncode
    if "blender" in halves:
        with blender.with_muster(options.debian, _SEEN) as app:
            say("Blender tests")
            failed |= app.script(
                PROJECT / "tests" / "blender" / "main.py", packages, *rest, display=True
            )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
