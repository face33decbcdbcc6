"""Make the gallery's thumbnails and the manual's pictures again. It needs Linux."""

import argparse
import sys
import tempfile
from pathlib import Path

import blender
from environment import PROJECT, need_programs, run, say

INSIDE, IMAGES = PROJECT / "tools" / "inside", PROJECT / "docs" / "images"
JOBS = ("thumbnails", "layouts", "behaviors", "animation", "sidebar")
_WINDOW = ("1280", "860")
# Blender's own screenshots are black on a virtual screen, so one is taken from outside.
_PHOTOGRAPHER = """ready=$1 crop=$2 picture=$3; shift 3; "$@" "$ready" &
while kill -0 $! 2>/dev/null && [ ! -e "$ready" ]; do sleep 0.2; done
import -window root -crop "$crop" +repage "$picture"; rm -f "$ready"; wait $!"""


def _sidebar(app: blender.Blender, folder: Path) -> int:
    crop = f"{'x'.join(_WINDOW)}+0+{blender.SCREEN[1] - int(_WINDOW[1])}"
    wrapper = ["sh", "-c", _PHOTOGRAPHER, "sh", folder / "ready", crop, IMAGES / "sidebar.png"]
    window = ("--window-geometry", "0", "0", *_WINDOW)
    return app.run(*window, "--python", INSIDE / "sidebar.py", "--", display=True, within=wrapper)


def _make(app: blender.Blender, job: str, folder: Path) -> int:
    if job == "sidebar":
        return _sidebar(app, folder)
    failed = app.script(INSIDE / "pictures.py", job, *([folder] if job == "animation" else []))
    if job == "animation" and not failed:
        packing = ("+dither", "-colors", "63", "-fuzz", "4%", "-layers", "Optimize")
        frames = sorted(folder.glob("*.png"))
        run(["convert", "-delay", "5", "-loop", "0", *frames, *packing, IMAGES / "muster.gif"])
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}. The default is all")
    jobs = parser.parse_args().jobs or JOBS
    if wrong := set(jobs) - set(JOBS):
        parser.error(f"unknown jobs: {', '.join(wrong)}")
    if {"animation", "sidebar"} & set(jobs):
        need_programs(**{"convert": "imagemagick", "import": "imagemagick"})
    with blender.with_muster() as app, tempfile.TemporaryDirectory() as folder:
        for job in jobs:
            say(f"Making the {job}")
            if _make(app, job, Path(folder)):
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
