"""Behaviors: `kind(poses, context, **params) -> Poses`, in the formation's own space.

A behavior scales its effect by `context.weight`. The stack adds the falloff, unless it is graded.
"""

from . import colors, deform, effectors, fields, flock, screens, shuffling, turning, waves

__all__ = [
    "colors",
    "deform",
    "effectors",
    "fields",
    "flock",
    "screens",
    "shuffling",
    "turning",
    "waves",
]
