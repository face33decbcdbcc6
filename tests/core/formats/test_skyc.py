import base64
import io
import json
import zipfile
from math import comb

import numpy as np
import pytest
from measures import close
from sweeps import seeds

from muster.core.formats import light_programs, skyc
from muster.core.formats.trajectories import read_trajectories
from muster.core.geometry.tracks import Tracks

STILL = {"version": 1, "points": [[0, [0, 0, 0], []], [9, [0, 0, 0], []]]}


def packed(*drones, **more):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        swarm = {"drones": [{"settings": each} for each in drones]}
        archive.writestr("show.json", json.dumps({"version": 1, "swarm": swarm} | more))
    return data.getvalue()


def with_lights(program):
    lights = {"version": 1, "data": base64.b64encode(bytes.fromhex(program)).decode()}
    return packed({"trajectory": STILL, "lights": lights})


@pytest.mark.parametrize("inner", [0, 1, 2, 6])
def test_segments_are_bezier_curves_from_the_takeoff_time(inner):
    points = np.random.default_rng(inner).random((inner + 2, 3)) * 9
    rows = [[1, points[0].tolist(), []], [5, points[-1].tolist(), points[1:-1].tolist()]]
    data = packed({"trajectory": {"version": 1, "points": rows, "takeoffTime": 2}})
    tracks, degree = Tracks(read_trajectories(data, "a.skyc")), inner + 1
    for t in np.linspace(0, 1, 29):
        weights = [comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]
        close(tracks.at(3 + 4 * t)[0][0], weights @ points, 2e-3)


def test_every_command_of_a_light_program():
    # Gray for a second; two laps of white and black; wait until 6 s; fade to red; fade to black.
    data = with_lights(
        "05 80 32  0c 02 07 19 06 19 0d  01 14 00  03 ac 02  08 ff 00 00 32  0a 32 00"
    )
    tracks = Tracks(read_trajectories(data, "a.skyc"))
    reds = {0.5: 128 / 255, 1: 1, 1.7: 0, 2.2: 1, 2.7: 0, 5.9: 0, 6.5: 0.5, 7: 1, 7.25: 0.75, 99: 0}
    close([tracks.at(at)[1][0, 0] for at in reds], list(reds.values()), 1e-5)
    blinking = Tracks(read_trajectories(with_lights("0c 00 07 19 06 19 0d"), "a.skyc"))
    close([blinking.at(at)[1][0, 0] for at in (8.2, 8.7)], (1, 0))


@pytest.mark.parametrize("seed", seeds(5))
def test_a_program_plays_the_colors_that_it_was_made_of(seed):
    dice = np.random.default_rng(seed)
    ticks = np.r_[0, np.cumsum(dice.choice((1, 127, 128, 16383, 16384, 3_000_000), 40))]
    colors = dice.integers(0, 2, (41, 3)).astype(np.uint8) * np.uint8((255, 0, 9))
    seconds, played = light_programs.decode(light_programs.encode(ticks, colors), 1e9, 9999)
    close(
        np.array([np.interp(ticks / 50 + 1e-7, seconds, each) for each in played.T]).T, colors, 0.01
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (packed(), "0 drones"),
        (packed({"trajectory": STILL}, version=2), "version is 2"),
        (packed({}), "trajectory of Drone 1: points is missing"),
        (packed({"trajectory": {"$ref": "./gone.json#"}}), "gone.json is missing"),
        (packed({"trajectory": {"points": [[0, [0, "x", 0], []]]}}), "not as Skybrush writes"),
        (packed({"trajectory": {"points": STILL["points"][::-1]}}), "times do not rise"),
        (packed({"trajectory": {"points": [[0, [0, float("nan"), 0]]]}}), "plain numbers"),
        (with_lights("0c 00 0d"), "loops without end"),
        (with_lights("04 ff"), "ends within a command"),
        (with_lights("63"), "command 99"),
        (b"PK not a ZIP", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_gets_a_message(data, message):
    with pytest.raises(ValueError, match=message):
        read_trajectories(data, "a.skyc")


def test_broken_settings_get_a_message():
    with pytest.raises(ValueError, match="its settings: time is missing"):
        skyc.read_settings(packed(settings={"cues": {"items": [{"name": "A"}]}}), "a.skyc")


@pytest.mark.parametrize("seed", seeds(20))
def test_rows_of_a_table_are_never_overshot(seed):
    dice = np.random.default_rng(seed)
    times = np.cumsum(dice.choice((0.04, 0.25, 2, 18), 12)).round(3)
    places = np.cumsum(dice.normal(size=(12, 3)) * (dice.random((12, 3)) < 0.6), axis=0).round(3)
    rows = "".join(f"a,{t},{x},{y},{z}\n" for t, (x, y, z) in zip(times, places, strict=True))
    tracks = Tracks(read_trajectories(f"id,t [s],x,y,z\n{rows}".encode(), "a.csv"))
    for at in range(11):
        played = np.array([tracks.at(t)[0][0] for t in np.linspace(times[at], times[at + 1], 9)])
        close(played[[0, -1]], places[at : at + 2], 1e-5)
        close(np.sort(played, axis=0)[[0, -1]], np.sort(places[at : at + 2], axis=0), 1e-5)
