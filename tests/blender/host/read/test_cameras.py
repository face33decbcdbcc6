"""A driver that reads the scene's camera gets the one that its markers give on each frame."""

import bpy
import pytest
from measures import close
from scenes import assert_live, key, linked, new


@pytest.mark.parametrize("variable", ["SINGLE_PROP", "CONTEXT_PROP"])
@pytest.mark.parametrize("driven", ["setting", "object"])
def test_a_driver_follows_the_cuts(scene, variable, driven):
    cameras = [
        linked("Camera", bpy.data.cameras.new("Camera"), location=(x, 0, 0)) for x in (1, 2, 9)
    ]
    for at, camera in enumerate(cameras):
        scene.timeline_markers.new("Cut", frame=1 + 10 * at).camera = camera
    key(cameras[1], "location", (1, (2, 0, 0)), (41, (6, 0, 0)))
    scene.camera, formation = cameras[0], new("A", count=1)
    path = formation.cues[0].data_path("offset") if driven == "setting" else "location"
    driver = formation.id_data.driver_add(path, 0).driver
    driver.type, driver.variables.new().type = "SUM", variable
    target = driver.variables[0].targets[0]
    if variable == "SINGLE_PROP":
        target.id_type, target.id = "SCENE", scene
    target.data_path = "camera.location.x"
    frames = [25, 5, 11, 10.5, 21, 20, -3]
    close(formation.sample(frames).positions[:, 0, 0], [9, 1, 3, 1, 9, 3.9, 1], 1e-5)
    assert_live(formation, *frames)
    cameras[2].location.x, scene.timeline_markers[2].frame = 7, 15
    assert_live(formation, 16, 3, 15)
    close(formation.sample([15]).positions[0, 0, 0], 7)
