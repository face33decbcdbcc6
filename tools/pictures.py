"""Make the gallery's thumbnails and the manual's pictures again. It needs Linux."""

import argparse
import sys
import tempfile
from pathlib import Path

import blender
from environment import PROJECT, need_programs, run, say

INSIDE, IMAGES = PROJECT / "tools" / "inside", PROJECT / "docs" / "images"
JOBS = ("thumbnails", "layouts", "behaviors", "animation", "tutorials")
_WINDOW = ("1600", "1000")
# Blender's own screenshots are black on a virtual screen, so they are taken from outside.
_PHOTOGRAPHER = """folder=$1 crop=$2 images=$3; shift 3; "$@" "$folder" &
while kill -0 $! 2>/dev/null; do
  if [ -e "$folder/ready" ]; then
    name=$(cat "$folder/ready")
    import -window root -crop "$crop" +repage +dither -colors 250 "$images/$name.png"
    rm "$folder/ready"
  fi
  sleep 0.2
done
wait $!"""


def _pack(frames: Path, path: Path, delay: int) -> None:
    packing = ("+dither", "-colors", "63", "-fuzz", "4%", "-layers", "Optimize")
    run(
        [
            "convert",
            "-delay",
            str(delay),
            "-loop",
            "0",
            *sorted(frames.glob("*.png")),
            *packing,
            path,
        ]
    )


def _tutorials(app: blender.Blender, folder: Path) -> int:
    """Their screenshots, and a clip of what each has made."""
    images = IMAGES / "tutorials"
    images.mkdir(exist_ok=True)
    # Without the Outliner and the Properties editor.
    crop = f"1315x{_WINDOW[1]}+0+{blender.SCREEN[1] - int(_WINDOW[1])}"
    wrapper = ["sh", "-c", _PHOTOGRAPHER, "sh", folder, crop, images]
    window = ("--enable-event-simulate", "--window-geometry", "0", "0", *_WINDOW)
    if app.run(*window, "--python", INSIDE / "sidebar.py", "--", display=True, within=wrapper):
        return 1
    for file in sorted(folder.glob("*.blend")):
        if app.script(INSIDE / "pictures.py", "clip", file):
            return 1
        _pack(file.with_suffix(""), images / f"{file.stem.replace('_', '-')}.gif", 9)
    return 0


def _make(app: blender.Blender, job: str, folder: Path) -> int:
    if job == "tutorials":
        return _tutorials(app, folder)
    failed = app.script(INSIDE / "pictures.py", job, *([folder] if job == "animation" else []))
    if job == "animation" and not failed:
        _pack(folder, IMAGES / "muster.gif", 5)
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}. The default is all")
    jobs = parser.parse_args().jobs or JOBS
    if wrong := set(jobs) - set(JOBS):
        parser.error(f"unknown jobs: {', '.join(wrong)}")
    if {"animation", "tutorials"} & set(jobs):
        need_programs(**{"convert": "imagemagick", "import": "imagemagick"})
    with blender.with_muster() as app, tempfile.TemporaryDirectory() as folder:
        for job in jobs:
            say(f"Making the {job}")
            if _make(app, job, Path(folder)):
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
