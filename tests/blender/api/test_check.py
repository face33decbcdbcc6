import csv
import subprocess

import bpy
import pytest
from measures import close
from scenes import assert_live, box, curve, go, linked, muster, new, rigged_walker, save, select
from sweeps import long


def codes(formation, **options):
    return [finding.code for finding in formation.check(**options).findings]


def crossing(name="A"):
    formation = new(name, "custom", points=[(-5, 0), (0, -5)])
    formation.add_cue("custom", 1, 5, points=[(5, 0), (0, 5)], assignment="index", easing="linear")
    return formation


def test_limits_are_stored_and_can_be_overridden_for_one_call():
    formation = new("A", spacing=2, offset=(0, 0, 10))
    assert formation.check().ok and codes(formation, min_distance=2.5) == ["distance"]
    formation.set_limits("outdoor_drones", max_altitude=9, aircraft=False)
    assert sorted(codes(formation)) == ["altitude", "distance"]
    assert formation.check(floor=11, max_altitude=None).ok
    with pytest.raises(ValueError, match="Did you mean 'max_speed_z'"):
        formation.check(max_speedz=1)


def delete_in_viewport(formation):
    select(formation.route.curve)
    bpy.ops.object.delete()


def edit_after_baking(formation):
    formation.bake(1, 9, step=2)
    formation.cues[0].set(spacing=2)


def edit_after_saving_a_simulation(formation):
    formation.set_steering()
    formation.sample([20])
    muster("host.live.handlers")._saving()
    formation.cues[0].set(spacing=2)


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (delete_in_viewport, "missing_reference"),
        (lambda f: f.id_data.modifiers.clear(), "damaged_instancer"),
        (
            lambda f: (links := f.id_data.modifiers[0].node_group.links).remove(links[0]),
            "damaged_instancer",
        ),
        (lambda f: f.add_cue("ring", 30, 100), "cue_outside_range"),
        (edit_after_baking, "stale_bake"),
        (edit_after_saving_a_simulation, "stale_simulation"),
    ],
)
def test_a_broken_set_up_is_found_and_the_fix_button_mends_it(scene, damage, code):
    scene.frame_end = 40
    formation = new("A")
    formation.set_route("path", curve=curve([(0, 0), (3, 0)]))
    go(2)
    damage(formation)
    assert codes(formation) == [code]
    bpy.ops.muster.check()
    bpy.context.window_manager.muster_finding = 1
    bpy.ops.muster.fix()
    assert codes(formation) == []
    if code != "stale_bake":
        assert_live(formation, 5)


def test_a_deleted_member_is_dropped_by_its_fix(scene):
    ships = [box(location=(at, 0, 0)) for at in range(3)]
    formation = scene.muster.adopt("Fleet", ships)
    bpy.data.objects.remove(ships[1])
    formation.fix(formation.check().findings[0])
    close(formation.sample([1]).positions[0, :, 0], [0, 2])


@pytest.mark.parametrize("missing", ["image", "font", "action", "source", "target"])
def test_every_kind_of_missing_reference(missing):
    formation = new("A")
    if missing == "image":
        block = bpy.data.images.new("Art", 8, 8, alpha=True)
        block.pixels[:64] = [0] * 64
        formation.cues[0].set(layout="image", image=block)
    elif missing == "font":
        block = bpy.data.fonts.load(
            bpy.utils.system_resource("DATAFILES", path="fonts") + "/Inter.woff2"
        )
        formation.cues[0].set(layout="text", font=block)
    elif missing == "action":
        walker = rigged_walker()
        formation.set(unit=walker.rig, walk_action=(block := walker.walk))
    elif missing == "source":
        formation.cues[0].set(layout="mesh", source=(block := box()))
    else:
        formation.set_route("target", target=(block := linked("Prey")))
    bpy.data.batch_remove([block])
    report = formation.check()
    assert not report.ok and [finding.code for finding in report.findings] == ["missing_reference"]
    assert "has been deleted" in report.findings[0].message


def test_a_kind_from_a_later_version_is_reported_and_its_data_kept(tmp_path):
    registry, params = muster("core.schema.registry"), muster("core.schema.params")
    addon = muster("addon")
    addon.unregister()

    @registry.BEHAVIORS(900)
    def future(poses, moment, *, depth=params.size(1, "Depth")):
        """From a later version."""
        return poses

    def restart():
        addon.register()
        bpy.ops.wm.open_mainfile(filepath=path)
        formation = bpy.data.objects["A"].muster
        return formation

    addon.register()
    new("A").add_behavior("future", depth=7)
    path = save(tmp_path)
    addon.unregister()
    kind = registry.BEHAVIORS._kinds.pop("future")
    formation = restart()
    assert codes(formation) == ["unknown_kind"]
    formation.cues[0].set(count=3)
    save(tmp_path)
    addon.unregister()
    registry.BEHAVIORS._kinds["future"] = kind
    try:
        assert restart().behaviors[0].depth == 7
    finally:
        addon.unregister()
        del registry.BEHAVIORS._kinds["future"]
        addon.register()


def test_clicking_a_finding_goes_there_and_reports_are_saved(scene, tmp_path):
    crossing("=1+1")
    select(new("Far", offset=(50, 0, 0)).id_data)
    bpy.ops.muster.check()
    bpy.context.window_manager.muster_finding = 1
    assert bpy.context.object.name == "=1+1" and scene.frame_current_final == 3.5
    assert muster("overlays.highlights").of(bpy.context.object) == (0, 1)
    for name in ("report.csv", "report.html"):
        bpy.ops.muster.save_report(filepath=str(tmp_path / name))
    assert (
        (tmp_path / "report.csv")
        .read_text("utf-8-sig")
        .splitlines()[1]
        .startswith("'=1+1,error,overlap,3.5,0 1,0")
    )
    assert "Far" in (tmp_path / "report.html").read_text("utf-8")


def command(*arguments):
    done = subprocess.run(
        [bpy.app.binary_path, "-y", "-c", "muster", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("in_viewport", [False, True])
def test_a_bake_that_lost_a_unit_is_stale(in_viewport):
    formation = new("A", count=3)
    select(unit := formation.bake()[1])
    bpy.ops.object.delete() if in_viewport else bpy.data.objects.remove(unit)
    (finding,) = formation.check().findings
    formation.fix(finding)
    assert codes(formation) == [] and len(formation.bake_collection.objects) == 3


@long
def test_the_check_command(scene, tmp_path):
    shots = tmp_path / "shots"
    (shots / "b").mkdir(parents=True)
    formation = new("A")
    formation.add_cue("ring", 240)
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    script.use_module = True
    formation.id_data.driver_add(
        "location", 0
    ).driver.expression = f"open({str(tmp_path / 'ran')!r}, 'w').fileno()"[-250:]
    bpy.context.preferences.filepaths.save_version = 0
    good = save(shots, "good.blend")
    formation.id_data.driver_remove("location", 0)
    bpy.data.scenes.new("Second").muster.new("Heap", "line", spacing=0.1)
    save(shots / "b", "bad.blend")
    (shots / "b" / "broken.blend").write_bytes((shots / "good.blend").read_bytes()[:2000])
    (tmp_path / "ran").unlink(missing_ok=True)
    before = {path: path.read_bytes() for path in shots.rglob("*.*")}
    assert command("check", good)[0] == 0
    assert command("check", good, "--require-baked")[0] == 1
    code, output = command("check", shots, "--csv", tmp_path / "found.csv")
    assert code == 1 and "[3/3]" in output and "Second: Heap" in output
    with (tmp_path / "found.csv").open(encoding="utf-8-sig") as file:
        assert {"overlap", "unreadable_file", "cue_outside_range"} <= {
            row["Code"] for row in csv.DictReader(file)
        }
    assert {path: path.read_bytes() for path in shots.rglob("*.*")} == before and not (
        tmp_path / "ran"
    ).exists()
    assert [
        command(*wrong)[0]
        for wrong in ((), ("check",), ("check", tmp_path / "none"), ("bake", good))
    ] == [2] * 4


def test_a_missing_library_is_an_error(tmp_path):
    box("Soldier")
    library = save(tmp_path, "kit.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Soldier"]
    new("A", unit=wanted.objects[0])
    path = save(tmp_path)
    (tmp_path / "kit.blend").unlink()
    code, output = command("check", path)
    assert (
        code == 1
        and "[missing_library]" in output
        and "'Soldier' is missing from the library" in output
    )


@long
def test_the_bake_and_export_commands(tmp_path):
    new("A", count=3).add_behavior("wave")
    path = save(tmp_path)
    for verb, output in (("bake", "baked.blend"), ("export", "a.zip"), ("export", "a.glb")):
        assert command(verb, path, "--output", tmp_path / output)[0] == 0
        assert command(verb, "--help")[1].count("--output") >= 1
    assert sorted(each.name for each in tmp_path.iterdir()) == [
        "a.glb",
        "a.zip",
        "baked.blend",
        "saved.blend",
    ]
    assert command("export", path, "-o", tmp_path / "game", "--instanced")[0] == 0
    assert command("export", path, "-o", tmp_path / "a.json", "--up", "y")[0] == 0
    assert (tmp_path / "game" / "formation.tscn").exists() and (tmp_path / "a.json").exists()
    assert command("check", tmp_path / "baked.blend", "--require-baked")[0] == 0
    assert command("export", path, "-o", tmp_path / "b.zip", "--formation", "B")[0] == 1
    assert command("export", path, "-o", tmp_path / "b.zip", "--rate", "0")[0] == 2


def test_the_export_command_refuses_what_breaks_the_limits(tmp_path):
    crossing().set_limits("outdoor_drones")
    path, show = save(tmp_path), tmp_path / "a.skyc"
    code, output = command("export", path, "-o", show)
    assert code == 1 and "over the limit" in output and not show.exists()
    code, output = command("export", path, "-o", show, "--force")
    assert code == 0 and "not safe to fly" in output and show.exists()


def test_export_finds_its_scene_and_leaves_edit_mode(tmp_path):
    bpy.data.scenes.new("Second").muster.new("A", count=3).add_behavior("wave")
    select(box())
    bpy.ops.object.mode_set(mode="EDIT")
    assert command("export", save(tmp_path), "-o", tmp_path / "a.glb")[0] == 0
    assert b'"A 2"' in (tmp_path / "a.glb").read_bytes()
