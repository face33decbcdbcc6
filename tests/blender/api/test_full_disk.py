"""Writing fails midway, by a limit on the size of files, which needs no rights to set up."""

import signal
from contextlib import contextmanager

import pytest
from scenes import census, muster, new

resource = pytest.importorskip("resource")


@contextmanager
def little_room():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1500, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler or signal.SIG_DFL)


@pytest.mark.parametrize(
    "name", ["a.glb", "a.gltf", "a.fbx", "a.zip", "a.skyc", "a.csv", "cue.csv"]
)
def test_an_export_says_it_in_one_sentence_and_keeps_the_old_file(scene, tmp_path, name):
    is_scene = name.endswith(("glb", "gltf", "fbx"))
    formation, scene.frame_end = new("A", "sphere", count=4 if is_scene else 200), 2
    (path := tmp_path / name).write_text("old")
    tables = {"a.csv": formation.export_sheet, "cue.csv": formation.cues[0].export}
    export = formation.export if is_scene else tables.get(name, formation.export_trajectories)
    before = census()
    with pytest.raises(ValueError, match=rf"^Cannot write \S+{name}: [\w ]+$"), little_room():
        export(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"] and census() == before


@pytest.mark.parametrize("kind", ["svg", "text"])
def test_art_says_it_in_one_sentence_and_is_drawn_once_there_is_room(tmp_path, kind):
    (art := tmp_path / "a.svg").write_text('<svg><circle r="9"/></svg>')
    settings = {"path": art} if kind == "svg" else {"text": "\u0416\u042f"}
    muster("host.blender.libraries").library("resvg_py")
    with pytest.raises(ValueError, match=r"without temporary files: [\w ]+$"), little_room():
        new("A", kind, count=20, **settings).sample([1])
    assert new("B", kind, count=20, **settings).count == 20
