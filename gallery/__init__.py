"""Demos. They use only Blender and Muster's console API, so each is an example script too."""

from . import battle, flock, games, motion, shows
from .catalog import DEMOS
from .stage import Stage

__all__ = ["DEMOS", "Stage", "battle", "flock", "games", "motion", "shows"]
