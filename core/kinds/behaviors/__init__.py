"""Behaviors: `kind(poses, context, **params) -> Poses`, in the formation's own space.

A behavior scales its effect by `context.weight`. The stack adds the falloff.
"""

from . import deform, effectors, fields, flock, shuffling, turning, waves

__all__ = ["deform", "effectors", "fields", "flock", "shuffling", "turning", "waves"]
