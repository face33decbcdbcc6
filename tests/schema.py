"""What a .blend file stores of Muster, read from Blender's own description of it."""

import bpy
import numpy as np
from measures import PROJECT, close
from scenes import muster

FIXTURES = PROJECT / "tests" / "fixtures"


def _described(prop):
    if prop.type in ("POINTER", "COLLECTION"):
        return f"{prop.type} {prop.fixed_type.identifier}"
    # A file leaves out what was never set, so a default is part of the format.
    if prop.type in ("FLOAT", "INT"):
        values = prop.default_array if prop.is_array else [prop.default]
        return " ".join([prop.type, *(f"{value:g}" for value in values)])
    return f"{prop.type} {prop.default!r}"


def _entries(group):
    name = group.identifier.removeprefix("MUSTER_PG_")
    for prop in group.properties:
        if not prop.is_runtime:
            continue
        yield f"{name}.{prop.identifier}", _described(prop)
        for item in getattr(prop, "enum_items", ()):
            yield f"{name}.{prop.identifier}.{item.identifier}", item.value
        if (inner := getattr(prop, "fixed_type", None)) and inner.identifier.startswith("MUSTER"):
            yield from _entries(inner)


def schema():
    """The type and default of every property, and the number of every choice."""
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.Collection)
    groups = [owner.bl_rna.properties["muster"].fixed_type for owner in owners]
    return dict(sorted(entry for group in groups for entry in _entries(group)))


def broken(stored, now):
    return {name: (was, now.get(name)) for name, was in stored.items() if now.get(name) != was}


def cues_of(formation, name):
    """By name: each cue's slots, the slot of each unit that has one, and its frames."""
    with muster("host.blender.probe").session():
        timeline = muster("host.read.reading").player_of(formation.id_data).plan.timeline
        muster("core.base.work").finish(timeline.seat(timeline.cues[-1]))
        arrays = {}
        for cue in timeline.listed:
            seats = np.full(timeline.count, -1, np.int16)
            seats[cue.seating.holders] = cue.seating.slot[cue.seating.holders]
            own = {"slots": cue.slots_at_rest.positions.astype(np.float32), "seats": seats}
            own["frames"] = np.array([cue.start, cue.end])
            arrays |= {f"{name}.{cue.index}.{part}": rows for part, rows in own.items()}
    return arrays


def assert_cues_as_stored(formation, name, folder):
    stored, now = np.load(folder / "cues.npz"), cues_of(formation, name)
    assert now.keys() == {key for key in stored if key.startswith(f"{name}.")}
    # One that waits for a route follows the way that is laid today.
    arrive = {f"{name}.{cue.index}.frames" for cue in formation.cues if cue.trigger == "arrival"}
    for key, rows in now.items():
        if key in arrive:
            close(np.diff(rows), np.diff(stored[key]), 1e-3)
            continue
        close(rows, stored[key], 1e-3)
