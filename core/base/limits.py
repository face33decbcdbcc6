"""Sizes past which Muster refuses at once."""

from .errors import MusterError

MAX_UNITS = 1_000_000
MAX_BAKE_KEYS = 30_000_000
MAX_FILE_BYTES = 128 << 20
# Frames times units, in one `sample` call, cache bake or export. Each fits in 8 GB of memory.
MAX_POSES = 30_000_000
MAX_UNIT_STEPS = 50_000_000
# Blender's own frame limit.
MAX_FRAME = 1_048_574


def refuse_too_many_poses(frames: int, units: int) -> None:
    if frames * units > MAX_POSES:
        raise MusterError(
            f"{frames:,} frames of {units:,} units are over the limit of {MAX_POSES:,} poses. "
            "Take fewer frames at a time",
            "over_limit",
        )
