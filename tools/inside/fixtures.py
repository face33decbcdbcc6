"""Write the files in tests/fixtures."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE), str(HERE.parents[1] / "tests")]
import every_feature  # noqa: E402
from scenes import muster  # noqa: E402
from schema import FIXTURES, broken, cues_of, schema  # noqa: E402


def write_schema() -> None:
    path, now = FIXTURES / "schema.json", schema()
    if path.exists() and (changes := broken(json.loads(path.read_text()), now)):
        raise ValueError(f"These need a migration first, then an edit by hand: {changes}")
    path.write_text(json.dumps(now, indent=0) + "\n")


def write_format() -> None:
    folder = FIXTURES / f"format-{muster('host.stored.properties').FORMAT_VERSION}"
    if folder.exists():
        raise FileExistsError(f"{folder} stands for what users saved, so it is never made again")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        bpy.ops.wm.read_homefile(use_empty=True)
        # Their file browsers would store this machine's home folder.
        others = [each for each in bpy.data.workspaces if each.name != "Layout"]
        bpy.data.batch_remove([*others, *(screen for each in others for screen in each.screens)])
        # Saved first, so that the scene can name its files by relative paths.
        bpy.ops.wm.save_as_mainfile(filepath=f"{scratch}/show.blend")
        every_feature.build().save_preset("preset.json")
        formations = muster("api.checking").formations_in(bpy.context.scene)
        poses, cues = {"frames": np.array(every_feature.FRAMES)}, {}
        for obj in formations:
            sample = obj.muster.sample(poses["frames"])
            for name in ("positions", "rotations", "scales", "colors", "visible", "phases"):
                if (rows := getattr(sample, name)) is not None:
                    poses[f"{obj.name}.{name}"] = rows.astype(np.float32)
            poses[f"{obj.name}.names"] = np.array(obj.muster.unit_names)
            obj.muster.sample([bpy.context.scene.frame_end + 24])
            cues |= cues_of(obj.muster, obj.name)
        np.savez_compressed("poses.npz", **poses)
        np.savez_compressed("cues.npz", **cues)
        bpy.ops.wm.save_mainfile(compress=True)
        folder.mkdir(parents=True)
        for name in ("show.blend", "preset.json", "poses.npz", "cues.npz"):
            shutil.copy(name, folder)
        os.chdir(HERE)


{"schema": write_schema, "format": write_format}[sys.argv[-1]]()
