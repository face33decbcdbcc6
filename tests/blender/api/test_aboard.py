"""A formation that is parented to a moving deck stays aboard."""

import math

import bpy
import numpy as np
import pytest
from measures import close
from scenes import assert_live, box, collection, key, linked, new, world
from sweeps import first_case

FRAMES = np.arange(1, 420, 3.0)


def ship(moves, has_ground=True):
    """A deck with a pit in the way, a crate on it, and a squad that loses some men."""
    hull = linked("Hull")
    planks = [
        box("Fore", size=(30, 14, 1), location=(0, -22, -0.5), parent=hull),
        box("Aft", size=(30, 14, 1), location=(0, 0, -0.5), parent=hull),
        box("Bridge", size=(5, 9, 1), location=(6, -11, -0.5), parent=hull),
        box("Hold", size=(30, 9, 1), location=(0, -11, -6), parent=hull),
    ]
    crates = collection("Crates", box("Crate", size=(1, 1, 2), location=(1, -19, 1), parent=hull))
    squad = new("Squad", count=9).set(obstacles=crates, facing="travel")
    squad.set(ground=collection("Planks", *planks) if has_ground else None)
    squad.id_data.parent = hull
    squad.add_order("move", to=(0, -24, 0), speed=2.5)
    squad.add_casualties(start=30, duration=20, count=2)
    if moves:
        key(hull, "location", (1, (0, 0, 0)), (400, (90, 40, 2)), linear=False)
        key(hull, "rotation_euler", (1, (0, 0, 0)), (200, (0.1, 0.05, 1)), (400, (0, 0, math.pi)))
    return hull, squad


@pytest.mark.parametrize("has_ground", [True, False])
@first_case
def test_it_plays_as_on_a_deck_that_holds_still_and_is_carried_along(scene, has_ground):
    hull, squad = ship(False, has_ground)
    still = squad.sample(FRAMES)
    assert not has_ground or (
        still.positions[..., 2].min() > -0.01 and still.positions[..., 0].max() > 4
    )
    bpy.data.batch_remove([*scene.objects])
    hull, squad = ship(True, has_ground)
    carried = squad.sample(FRAMES)
    for at in range(0, len(FRAMES), 9):
        scene.frame_set(int(FRAMES[at]))
        (matrix,) = world([hull])
        close(carried.positions[at], still.positions[at] @ matrix[:3, :3].T + matrix[:3, 3], 1e-3)
    scene.frame_end = 400
    assert carried.fallen[-1].sum() == 2 and not squad.check().findings
    assert_live(squad, 200)
    squad.freeze(150)
    close(squad.sample(FRAMES).positions, carried.positions, 1e-3)


def test_a_parent_that_only_carries_it_over_still_ground_is_no_deck():
    mover, squad = linked("Mover"), new("Squad", count=4).set(facing="travel")
    squad.set(ground=box("Floor", size=(99, 99, 1))).id_data.parent = mover
    key(mover, "location", (1, (0, 0, 0)), (100, (9, 0, 4)))
    played = squad.sample([60])
    close(played.positions[0, :, 2], 0.5, 1e-5)
    close(np.abs(played.rotations[0]), (0.5**0.5, 0, 0, 0.5**0.5), 1e-3)
