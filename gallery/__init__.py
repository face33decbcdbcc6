"""Demos. They use only Blender and Muster's console API, so each is an example script too."""

from . import games, motion, shows
from .catalog import DEMOS
from .stage import Stage

__all__ = ["DEMOS", "Stage", "games", "motion", "shows"]
