"""Measure Muster beside its peers in one run, and print each ratio as a Markdown table."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tools"))

import blender  # noqa: E402
from environment import python_with  # noqa: E402

SUITES = {
    path.stem: path
    for folder in ("plain", "inside")
    for path in sorted(HERE.glob(f"{folder}/*.py"))
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}. The default is all")
    parser.add_argument(
        "--debian", choices=blender.SUITES, help="use Debian's Blender of this suite"
    )
    options = parser.parse_args()
    if wrong := set(options.suites) - set(SUITES):
        parser.error(f"unknown suites: {', '.join(wrong)}")
    chosen = [SUITES[name] for name in options.suites or SUITES]
    # The peers use one core, so Muster's numpy gets one too.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    failed = 0
    print("| Work | Muster | Peer | Ratio | Goal | |\n|---|---|---|---|---|---|", flush=True)
    for path in (path for path in chosen if path.parent.name == "plain"):
        python = python_with("benchmarks", "numpy", "scipy", "POT", without_dependencies=["pyrvo"])
        failed |= subprocess.run([python, HERE / "harness.py", path], check=False).returncode
    if inside := [path for path in chosen if path.parent.name == "inside"]:
        with blender.with_muster(options.debian, [HERE.parents[1] / "shared"]) as app:
            for path in inside:
                failed |= app.script(HERE / "harness.py", path, display=path.stem == "waiting")
    return failed


if __name__ == "__main__":
    sys.exit(main())
