"""Read an exported show, and judge it by brute force. It shares nothing with Muster."""

import base64
import itertools
import json
import zipfile

import numpy as np

OUTDOOR = {"distance": 3, "xy": 10, "up": 2, "down": 2, "push": 4, "ceiling": 150, "floor": 2.5}
INDOOR = {"distance": 0.5, "xy": 2, "up": 1, "down": 1, "push": 1.5, "ceiling": 6, "floor": 0.2}


def show_json(path):
    return json.loads(zipfile.ZipFile(path).read("show.json"))


def flights(path):
    """(t,) seconds and (t, n, 3) places, from a ZIP of CSV files or a .skyc file."""
    archive = zipfile.ZipFile(path)
    if "show.json" in archive.namelist():
        drones = [each["settings"] for each in show_json(path)["swarm"]["drones"]]
        tracks = [json.loads(archive.read(own["trajectory"]["$ref"][2:-1])) for own in drones]
        assert not any(controls for each in tracks for _, _, controls in each["points"])
        tables = [np.array([[at, *place] for at, place, _ in each["points"]]) for each in tracks]
    else:
        texts = (archive.read(name).decode("ascii").splitlines() for name in archive.namelist())
        tables = [
            np.loadtxt(text, delimiter=",", skiprows=1)[:, :4] / (1e3, 1, 1, 1) for text in texts
        ]
    times = np.unique(np.concatenate([table[:, 0] for table in tables]))
    places = [[np.interp(times, table[:, 0], axis) for axis in table.T[1:]] for table in tables]
    return times, np.array(places).transpose(2, 0, 1)


def lights(path, drone, seconds):
    """A drone's (k, 3) colors at some times, from a .skyc file that sets, fades and waits."""
    data = iter(
        base64.b64decode(show_json(path)["swarm"]["drones"][drone]["settings"]["lights"]["data"])
    )
    knots = [[0, 0, 0, 0]]
    while code := next(data):
        color = knots[-1][1:] if code == 2 else [next(data) for _ in range(3)]
        ticks, weight = 0, 1
        while (byte := next(data)) > 127:
            ticks, weight = ticks + (byte - 128) * weight, weight * 128
        knots += [[knots[-1][0], *color]] * (code == 4)
        knots.append([knots[-1][0] + (ticks + byte * weight) / 50, *color])
    times, *channels = np.array(knots).T
    return np.array([np.interp(seconds, times, each) for each in channels]).T


def least_distance(places, floor):
    """On the straight ways between rows, among the drones that come above the floor."""
    least = np.inf
    for before, after in itertools.pairwise(places):
        high = np.maximum(before[:, 2], after[:, 2]) >= floor
        a, b = np.triu_indices(high.sum(), 1)
        gap = before[high][a] - before[high][b]
        change = after[high][a] - after[high][b] - gap
        when = (-(gap * change).sum(1) / np.maximum((change**2).sum(1), 1e-30)).clip(0, 1)
        least = min(least, np.linalg.norm(gap + change * when[:, None], axis=1).min(initial=np.inf))
    return least


def faults(path, limits, is_inside=None):
    """The rules that a file breaks, each with its worst value."""
    times, places = flights(path)
    steps, heights = np.diff(times)[:, None, None], places[..., 2]
    velocities = np.diff(places, axis=0) / steps
    across = np.linalg.norm(velocities[..., :2], axis=2)
    pushes = np.diff(velocities, axis=0) / ((steps[1:] + steps[:-1]) / 2)
    is_low = np.minimum(heights[1:], heights[:-1]) < limits["floor"] - 1e-3
    worst = {
        "distance": (-least_distance(places, limits["floor"]), 3e-4 - limits["distance"]),
        "xy": (across.max(), limits["xy"]),
        "up": (velocities[..., 2].max(), limits["up"]),
        "down": (-velocities[..., 2].min(), limits["down"]),
        "push": (np.linalg.norm(pushes, axis=2).max(), limits["push"]),
        "ceiling": (heights.max(), limits["ceiling"]),
        "ground": (-heights.min(), 1e-3),
        "sideways": ((across * is_low).max(), 0.01),
        "airborne": (heights[[0, -1]].max(), 0.02),
        "fence": (0 if is_inside is None else (~is_inside(places)).sum(), 0),
    }
    return {
        name: abs(value)
        for name, (value, most) in worst.items()
        if value > most + 1e-4 * max(most, 0)
    }
