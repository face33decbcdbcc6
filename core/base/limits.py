"""Sizes past which Muster refuses at once."""

from .errors import MusterError

MAX_UNITS = 1_000_000
MAX_BAKE_KEYS = 50_000_000
MAX_FILE_BYTES = 128 << 20
# Frames times units, in one `sample` call or one cache bake.
MAX_POSES = 100_000_000
# Blender's own frame limit.
MAX_FRAME = 1_048_574


def refuse_too_many_poses(frames: int, units: int) -> None:
    if frames * units > MAX_POSES:
        raise MusterError(
            f"{frames:,} frames of {units:,} units are over the limit of {MAX_POSES:,} poses. "
            "Take fewer frames at a time",
            "over_limit",
        )
