"""A show that passes Check passes a judge who reads only its files."""

import re

import numpy as np
import pytest
from drone_shows import random_show
from flight_judge import faults, lights, places_at
from measures import close
from sweeps import seeds


def assert_true_to(formation, scene, path, seed):
    """On some ticks, the file has the scene's places and colors."""
    fps = scene.render.fps
    ticks = np.sort(np.random.default_rng(seed).integers(0, (scene.frame_end - 1) / fps * 50, 150))
    shown = formation.sample(1 + (ticks / 50 + 1e-5) * fps)
    assert np.linalg.norm(places_at(path, ticks / 50) - shown.positions, axis=2).max() < 0.02
    for drone in (0, formation.count - 1):
        colors = shown.colors[:, drone, :3]
        close(lights(path, drone, ticks), 255 * colors / colors.max(1, keepdims=True).clip(1), 3.5)


@pytest.mark.parametrize("seed", seeds(1))
def test_random_shows_are_made_safe_or_truly_refused(scene, tmp_path, seed):
    show = random_show(seed, 120 if seed % 5 == 4 else 40)
    formation, fleets = show.formation, [show.formation, *show.beside]
    reports = [fleet.make_safe() for fleet in (*show.beside, *fleets)]
    notes = [note for report in reports for note in report.notes]
    for cue, arrival in show.arrivals.items():
        assert cue.start_frame + cue.duration == pytest.approx(arrival, abs=0.01)
    is_ok = all(report.ok for report in (scene.muster.check() if show.beside else reports))
    assert is_ok or any(re.search(r"needs [\d.]+ (s|m of height|by)|cannot mend", n) for n in notes)
    print("Check passes" if is_ok else f"Refused: {notes[-1]}")
    for ending in (".skyc", ".zip") if is_ok and seed % 3 == 0 else (".skyc",):
        paths = [tmp_path / f"{at}{ending}" for at in range(len(fleets))]
        for fleet, path in zip(fleets, paths, strict=True):
            fleet.export_trajectories(path, force=not is_ok)
        found = faults(paths[0], show.limits, show.rooms, show.ground, paths[1:])
        assert bool(found) != is_ok, (found, notes)
    if is_ok:
        assert_true_to(formation, scene, tmp_path / "0.skyc", seed)
