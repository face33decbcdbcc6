"""Play instanced exports in Godot and in three.js, and compare them with Blender.

It needs Debian, and installs Godot, Chromium, npm, three and puppeteer-core.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import blender
from environment import CACHE, PROJECT, need_programs, run, say

HERE, INSIDE = PROJECT / "tools" / "in_engines", PROJECT / "tools" / "inside" / "engines.py"
_MODULES = ("three@0.188", "puppeteer-core@24")


def _in_godot(case: Path, renderer: str) -> None:
    for name in ("project.godot", "play.gd"):
        shutil.copy(HERE / name, case)
    godot = blender.sandboxed(blender.debian_root("sid", "godot"), [case], "godot")
    size = "x".join(map(str, json.loads((case / "view.json").read_text())["size"]))
    options = ("--rendering-method", renderer, "--audio-driver", "Dummy", "--resolution", size)
    command = ["xvfb-run", "--auto-servernum", *godot, "--path", case, *options, "-s", "play.gd"]
    subprocess.run(command, check=True, timeout=600, env=os.environ | {"HOME": str(case)})


def _in_three(case: Path) -> None:
    need_programs(chromium="chromium", npm="npm")
    if not ((home := CACHE / "three") / "node_modules").exists():
        run(["npm", "install", "--prefix", home, *_MODULES], quiet=True)
    shutil.copy(HERE / "play.html", case)
    run(["node", shutil.copy(HERE / "play.mjs", home), case, shutil.which("chromium") or ""])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a rigged .glb with a walk, for a further case")
    parser.add_argument("--out", type=Path, default=PROJECT / "out" / "engines")
    parser.add_argument("--renderer", default="gl_compatibility", help="Godot's rendering method")
    options = parser.parse_args()
    out, models = options.out.resolve(), [options.model.resolve()] if options.model else []
    out.mkdir(parents=True, exist_ok=True)
    with blender.with_muster(folders=[out, *(each.parent for each in models)]) as app:
        if app.script(INSIDE, "export", out, *models):
            return 1
        for view in sorted(out.glob("*/view.json")):
            say(f"Playing {view.parent.name}")
            _in_godot(view.parent, options.renderer)
            _in_three(view.parent)
        return app.script(INSIDE, "compare", out)


if __name__ == "__main__":
    sys.exit(main())
