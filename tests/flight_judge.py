"""Read an exported show, and judge it by brute force. It shares nothing with Muster."""

import base64
import itertools
import json
import zipfile

import numpy as np

OUTDOOR = {"distance": 3, "xy": 10, "up": 2, "down": 2, "push": 4, "ceiling": 150, "floor": 2.5}
INDOOR = {"distance": 0.5, "xy": 2, "up": 1, "down": 1, "push": 1.5, "ceiling": 6, "floor": 0.2}
# Looks a second at a curve. They fall neither on frames nor on the ends of segments.
RATE = 17


def show_json(path):
    return json.loads(zipfile.ZipFile(path).read("show.json"))


def drones(path):
    return [each["settings"] for each in show_json(path)["swarm"]["drones"]]


def trajectories(path):
    archive = zipfile.ZipFile(path)
    members = (own["trajectory"]["$ref"][2:-1] for own in drones(path))
    return [json.loads(archive.read(name))["points"] for name in members]


def cubics(points):
    """The (s + 1,) times and the (s, 4, 3) points of a trajectory's segments."""
    segments = []
    for (_, start, _), (_, end, inner) in itertools.pairwise(points):
        assert len(inner) in (0, 2)
        segments.append([start, *inner, end] if inner else np.linspace(start, end, 4))
    return np.array([point[0] for point in points]), np.array(segments)


def on_curves(points, share):
    """By de Casteljau's rule: (s, 3) places on (s, degree + 1, 3) curves."""
    share = np.reshape(share, (-1, 1, 1))
    while points.shape[1] > 1:
        points = points[:, :-1] + (points[:, 1:] - points[:, :-1]) * share
    return points[:, 0]


def places_at(path, seconds):
    """(t, n, 3) places in a .skyc file."""
    found = []
    for times, segments in map(cubics, trajectories(path)):
        at = (np.searchsorted(times, seconds) - 1).clip(0, len(segments) - 1)
        found.append(
            on_curves(segments[at], ((seconds - times[at]) / np.diff(times)[at]).clip(0, 1))
        )
    return np.stack(found, axis=1)


def is_skyc(path):
    return "show.json" in zipfile.ZipFile(path).namelist()


def flights(path):
    """(t,) seconds and (t, n, 3) places, from a ZIP of CSV files or a .skyc file."""
    if is_skyc(path):
        end = max(points[-1][0] for points in trajectories(path))
        times = np.linspace(0, end, int(end * RATE) + 2)
        return times, places_at(path, times)
    archive = zipfile.ZipFile(path)
    texts = (archive.read(name).decode("ascii").splitlines() for name in archive.namelist())
    tables = np.array([np.loadtxt(text, delimiter=",", skiprows=1) for text in texts])
    return tables[0, :, 0] / 1000, tables[..., 1:4].swapaxes(0, 1)


def trajectory_bytes(points):
    """As a drone gets it: a start, and for each segment a header and the axes that move."""
    size = 8
    for (before, start, _), (time, end, inner) in itertools.pairwise(points):
        assert 0 < time - before < 65
        moving = np.ptp(np.rint(1000 * np.array([start, *inner, end])), axis=0) > 0
        size += 3 + 2 * (len(inner) + 1) * moving.sum()
    return size


def programs(path):
    return [base64.b64decode(own["lights"]["data"]) for own in drones(path)]


def lights(path, drone, ticks):
    """A drone's (k, 3) colors on some fiftieths of a second, if it sets, fades and waits."""
    data, knots = iter(programs(path)[drone]), [[0, 0, 0, 0]]
    while code := next(data):
        assert code == 2 or 4 <= code < 12
        given = [next(data) for _ in range((3, 1, 0, 0)[code % 4] * (code > 2))]
        color = knots[-1][1:] if code == 2 else (given * 3 or [255 * (code % 2)] * 3)[:3]
        duration, weight = 0, 1
        while (byte := next(data)) > 127:
            duration, weight = duration + (byte - 128) * weight, weight * 128
        knots += [[knots[-1][0], *color]] * (4 <= code < 8)
        knots.append([knots[-1][0] + duration + byte * weight, *color])
    times, *channels = np.array(knots).T
    return np.array([np.interp(np.add(ticks, 1e-6), times, each) for each in channels]).T


def least_distance(places, floor, heights=None, are_rows=True):
    """Among the drones above the floor, and from one that goes sideways to all in the air.

    Between rows, drones go straight.
    """
    heights = places[..., 2] if heights is None else heights
    top, least = np.maximum(heights[:-1], heights[1:]), np.inf
    is_high, is_up = (top if are_rows else heights[:-1]) >= floor, top > 0.02
    crosses = is_high & (np.abs(np.diff(places[..., :2], axis=0)).max(2) > 0.003)
    first, second = np.triu_indices(places.shape[1], 1)
    for start in range(0, len(top), 16):
        some, rows = places[start : start + 17], slice(start, start + 16)
        strays = np.linalg.norm(some - some[0], axis=2).max(0)
        gaps = np.linalg.norm(some[0, first] - some[0, second], axis=1)
        a, b = (each[gaps - strays[first] - strays[second] < least] for each in (first, second))
        gap = some[:, a] - some[:, b]
        gap, change = gap[:-1], np.diff(gap, axis=0) * are_rows
        when = (-(gap * change).sum(2) / np.maximum((change**2).sum(2), 1e-30)).clip(0, 1)
        counts = is_high[rows, a] & is_high[rows, b]
        counts |= (crosses[rows, a] & is_up[rows, b]) | (crosses[rows, b] & is_up[rows, a])
        least = np.linalg.norm(gap + change * when[..., None], axis=2)[counts].min(initial=least)
    return least


def _derivatives(path):
    """(m, 3) velocities and accelerations all along the curves of a .skyc file."""
    parts = list(map(cubics, trajectories(path)))
    seconds = np.concatenate([np.diff(times) for times, _ in parts])[:, None, None]
    velocities = 3 * np.diff(np.concatenate([own for _, own in parts]), axis=1) / seconds
    along = [on_curves(velocities, share) for share in np.linspace(0, 1, 41)]
    return np.concatenate(along), 2 * np.diff(velocities, axis=1) / seconds


def faults(path, limits, rooms=(), ground=None, beside=()):
    """The rules that a file breaks, each with its worst value.

    Each of `rooms` gives the room at some points, to keep the distance from. `ground` gives
    heights. `beside` has the files of other fleets.
    """
    times, places = flights(path)
    steps = np.diff(times)[:, None, None]
    everyone = np.concatenate([places, *(flights(other)[1] for other in beside)], axis=1)
    all_heights = everyone[..., 2] - (ground(everyone) if ground else 0)
    heights, moves = all_heights[:, : places.shape[1]], np.diff(places, axis=0) / steps
    velocities, pushes = moves, np.diff(moves, axis=0) / ((steps[1:] + steps[:-1]) / 2)
    if has_curves := is_skyc(path):
        velocities, pushes = _derivatives(path)
    is_low = np.minimum(heights[1:], heights[:-1]) < limits["floor"] - 1e-3
    least = least_distance(everyone, limits["floor"], all_heights, not has_curves)
    room = min((each(places).min() for each in rooms), default=np.inf)
    sizes = (
        [*map(len, programs(path)), *map(trajectory_bytes, trajectories(path))]
        if has_curves
        else [0]
    )
    worst = {
        "distance": (-least, 3e-4 - limits["distance"]),
        "xy": (np.linalg.norm(velocities[..., :2], axis=-1).max(), limits["xy"]),
        "up": (velocities[..., 2].max(), limits["up"]),
        "down": (-velocities[..., 2].min(), limits["down"]),
        "push": (np.linalg.norm(pushes, axis=2).max(), limits["push"]),
        "ceiling": (heights.max(), limits["ceiling"]),
        "ground": (-heights.min(), 1e-3),
        "sideways": ((np.linalg.norm(moves[..., :2], axis=2) * is_low).max(), 0.01),
        "airborne": (heights[[0, -1]].max(), 0.02),
        "room": (-room, 2e-3 - limits["distance"]),
        "size": (max(sizes), 65_535),
    }
    return {
        name: abs(value)
        for name, (value, most) in worst.items()
        if value > most + 1e-4 * max(most, 0)
    }
