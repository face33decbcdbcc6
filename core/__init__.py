"""Muster without Blender: numpy and the standard library only.

Metres, seconds, radians, Z up. Forward is -Y. Quaternions are wxyz.
"""

# Importing these declares their kinds in the registry.
from . import behaviors, layouts, routes

__all__ = ["behaviors", "layouts", "routes"]
