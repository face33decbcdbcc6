"""Make a formation show, bake it, and write a .blend, and a sheet of pictures."""

import argparse
import shutil
import sys
from pathlib import Path

import blender
from environment import PROJECT, say


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "table", nargs="?", type=Path, help="a CSV or TSV file of one or more shapes"
    )
    parser.add_argument("--out", type=Path, default=PROJECT / "out", help="the folder to write to")
    parser.add_argument("--clip", action="store_true", help="also render every frame to show.mp4")
    parser.add_argument(
        "--debian", choices=blender.SUITES, help="use Debian's Blender of this suite"
    )
    options = parser.parse_args()
    if options.table and not options.table.is_file():
        parser.error(f"there is no file {options.table}")
    out, table = options.out.resolve(), options.table and options.table.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with blender.with_muster(options.debian, [out, *([table] if table else [])]) as app:
        shutil.copy(app.zip, out)
        script = PROJECT / "tools" / "inside" / "show.py"
        if app.script(script, out, table or "", "clip" if options.clip else ""):
            return 1
    say(f"Wrote show.blend, show.png{', show.mp4' * options.clip} and muster.zip in {out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
