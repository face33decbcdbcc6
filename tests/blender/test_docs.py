"""Run the manual's code in a scene that has what its text asks for, and look at the result."""

import csv
import inspect
import math
import re
import shlex
import zipfile
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from characters import jump
from flight_judge import show_json
from measures import PROJECT, close, largest_turn, ups
from media import sound
from scenes import (
    box,
    collection,
    curve,
    curves_of,
    key,
    linked,
    muster,
    new,
    render,
    rigged_walker,
    save,
    top_camera,
    world,
)
from sweeps import long

DOCS = PROJECT / "docs"


def blocks(text, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def read(name):
    return (DOCS / name).read_text("utf-8")


RECIPES = {part.split("\n")[0]: part for part in read("recipes.md").split("\n## ")[1:]}
PAGES = [
    path
    for path in (PROJECT / "README.md", *sorted(DOCS.glob("*.md")))
    if blocks(path.read_text("utf-8")) and path.stem not in ("recipes", "architecture")
]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(text):
    """With the names that Blender's console starts with."""
    names = {**vars(math), "C": bpy.context, "D": bpy.data}
    for code in blocks(text):
        exec(code, names)
    return SimpleNamespace(**names)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_a_pages_code_runs_and_leaves_formations_that_play(scene, page):
    box("Soldier"), curve([(0, 0), (30, 9), (60, 0)], "BEZIER")
    if page.stem in ("characters", "crowds"):
        knight = rigged_walker()
        knight.rig.name, knight.walk.name, knight.idle.name = "Knight", "Knight Walk", "Knight Idle"
        jump(knight.rig).name = "Knight Cheer"
    run(page.read_text("utf-8"))
    formations = muster("api.checking").formations_in(scene)
    assert formations
    assert all(np.isfinite(obj.muster.sample([1, 60]).positions).all() for obj in formations)


def test_the_army_recipe(scene):
    """The whole march is a test of the gallery."""
    bpy.data.objects.remove(scene.muster.from_preset("army").id_data)
    made = run(RECIPES["Army through a gate"])
    close(made.army.stride, 1.4, 0.05)
    assert made.army.check(end=48).ok


def test_the_heat_recipe(scene):
    box("Cube", (0.4, 0.4, 0.4), location=(0, 50, 0))
    run(RECIPES["Heat by speed"])
    top_camera()
    linked("Sun", bpy.data.lights.new("Sun", "SUN"))
    flying, held = (scene.frame_set(frame) or render()[..., :3] for frame in (30, 60))
    assert flying[..., 0].max() > 0.6 > 0.1 > np.median(flying[..., 2])
    blue = (held[..., 2] > held[..., 0] + 0.15).sum(0)
    assert blue[:35].sum() > 20 < blue[65:].sum() and not blue[45:55].any()


def test_the_logo_recipe():
    box("Cube", (0.1, 0.1, 0.1)), linked("Wand", location=(50, 0, 0))
    Path("logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg">'
        '<path fill="red" d="M0 0h9v9h-9zM3 3v3h3v-3z"/></svg>'
    )
    sample = run(RECIPES["Logo reveal"]).logo.sample([50, 60, 110])
    word, held, logo = sample.positions
    close(word, held)
    close(logo[:, 1], 0)
    assert 8 / 3 - 0.03 < np.abs(logo).max(1).min() < 3
    close(sample.colors[2], (1, 0, 0, 1))


@long
def test_the_drone_recipe(scene):
    made = run(RECIPES["Drone show"])
    assert [each.code for each in made.report.findings] == ["resized"] * 2
    assert [cue.start_frame + cue.duration for cue in made.show.cues[2:5]] == [1500, 3000, 4500]
    sample = made.show.sample([1, scene.frame_end, 3000])
    close(*sample.positions[:2])
    dark = ~sample.colors[2, :, :3].any(1)
    assert dark.sum() == 100 and sample.positions[2, dark, 2].min() > 3
    assert len(show_json("show.skyc")["swarm"]["drones"]) == 300


def test_the_drill_recipe():
    made = run(RECIPES["Marching drill"])
    spread, drums_out, halfway, followed = made.band.sample(
        1 + 16 * 60 / 132 * 24 * np.array([1, 2, 3.5, 8])
    ).positions
    close([drums_out[:105], followed[:105]], spread[:105], 1e-3)
    close(drums_out[105:, 1], 12, 1e-3)
    pivot = drums_out[105:][drums_out[105:, 0].argmax()]
    close(*(np.linalg.norm(each[105:] - pivot, axis=1) for each in (halfway, drums_out)), 1e-3)
    close(followed[105:].mean(0), (3, 38, 0), 1e-3)
    assert made.band.check().findings == []
    with open("drill.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 6 * 120 and rows[-1]["Role"] == "Drums"


def test_the_fly_past_recipe():
    jets = [box(f"Jet {n}", location=(12 * n, 9 * n, 0), scale=(1 + n,) * 3) for n in range(9)]
    collection("Jets", *jets)
    turns = np.linspace(0, 2 * np.pi, 9)
    loop = np.c_[150 * np.sin(turns), 12 * turns, 190 - 150 * np.cos(turns)].tolist()
    curve(
        [(-380, 0, 40), (-170, 0, 40), *loop, (170, 75, 40), (380, 75, 40)], "BEZIER", name="Loop"
    )
    before = world(jets)
    flight = run(RECIPES["Fly-past"]).jets
    sample = flight.sample(range(1, 341))
    assert largest_turn(sample.rotations) < 0.2 and ups(sample.rotations)[..., 2].min() < -0.9
    close(sample.scales[100, :, 0], range(1, 10))
    flight.release()
    close(world(jets), before)


def test_the_flock_recipe():
    box("Bird")
    statue = box("Statue", (14, 14, 14))
    statue.shape_key_add()
    stretch = statue.shape_key_add()
    for point in stretch.data:
        point.co *= 1.5
    key(stretch, "value", (1, 0), (400, 1))
    birds = run(RECIPES["Flock into a shape"]).birds
    flying, landed = np.abs(birds.sample([170, 400]).positions).max(2)
    assert np.ptp(flying) > 3
    close(landed, 10.5, 1e-3)
    assert birds.check(399, require_baked=True).ok


def test_the_game_recipe():
    model = box("Soldier")
    crowd = run(RECIPES["Game hand-off"]).crowd
    first, last = crowd.sample([1, 241]).positions
    close(first, last)
    units = crowd.bake_collection.objects
    assert {unit.data for unit in units} == {model.data}
    keys = [len(each.keyframe_points) for unit in units for each in curves_of(unit)]
    assert np.mean(keys) < 80 and Path("crowd.glb").read_bytes()[:4] == b"glTF"


def test_the_spreadsheet_recipe():
    x, y = (np.indices((7, 7)).reshape(2, -1) - 3) * 0.8
    heights = {"ground": 0 * x, "wave": 1.5 + 0.5 * np.sin(x), "bowl": 1 + (x * x + y * y) / 8}
    rows = [
        f"{shape};CF{n + 1};{x[n]:.2f};{y[n]:.2f};{z[n]:.2f}".replace(".", ",")
        for shape, z in heights.items()
        for n in range(49)
    ]
    Path("swarm.csv").write_text("\n".join(["Our swarm", "", "Shape;Name;X;Y;Z", *rows]))
    assert run(RECIPES["Swarm from a spreadsheet"]).report.ok
    assert zipfile.ZipFile("swarm.zip").namelist() == [f"CF{n + 1}.csv" for n in range(49)]


def test_every_recipe_has_a_test():
    source = Path(__file__).read_text("utf-8")
    assert [title for title in RECIPES if f'RECIPES["{title}"]' not in source] == []


def test_the_example_files_are_read(scene):
    for name in ("csv", "json"):
        Path(f"example.{name}").write_text(blocks(read("files.md"), name)[0])
    formation = new("A", "table", path="example.csv")
    assert formation.unit_names == ["Lead", "Left"]
    close(formation.sample([1]).positions, [(0, 0, 2.5), (-1, 1, 2.5)])
    formation.apply_preset("example.json")
    close(formation.behaviors[0].amplitude, 0.2)


def test_the_command_lines_run(tmp_path):
    Path("shots").mkdir()
    formation = new("A", count=3)
    for name in ("show.blend", "shots/one.blend"):
        save(tmp_path, name)
    formation.bake()
    save(tmp_path, "farm.blend")
    for line in blocks(read("command-line.md"), "sh")[0].splitlines():
        assert muster("operators.command_line").main(shlex.split(line)[3:]) == 0, line
    assert all(Path(name).exists() for name in ("findings.csv", "baked.blend", "show.zip"))


def test_every_verb_has_a_docstring_and_is_in_the_manual():
    classes = (muster("api.scene").SceneVerbs, muster("api").FormationVerbs, muster("api.cue").Cue)
    verbs = [each for cls in classes for each in inspect.getmembers(cls) if each[0][0] != "_"]
    assert len(verbs) > 50
    assert [name for name, verb in verbs if not verb.__doc__] == []
    assert [name for name, _ in verbs if not re.search(rf"`{name}[`(]", read("console.md"))] == []


def test_the_motion_design_recipes(scene, tmp_path):
    linked("Title", bpy.data.curves.new("Title", "FONT")), box("Cube"), box("Vase")
    bpy.data.objects["Vase"].modifiers.new("Shards", "ARRAY").count = 5
    sound(tmp_path / "song.wav", (1000, 0, 2, 0.5))
    pieces = RECIPES["Kinetic type"] + RECIPES["A shattered object that assembles"]
    made = run(pieces + RECIPES["A wall that follows music"] + RECIPES["A plexus with trails"])
    scene.frame_set(20)
    assert (made.title.count, made.vase.count) == (12, 5) and made.net.links_holder.data.curves
    assert (made.wall.sample([20]).positions[0, :, 1] < -0.9).sum() == 12
