"""Muster without Blender: numpy and the standard library only.

Metres, seconds, radians, Z up. Forward is -Y. Quaternions are wxyz.
"""

# Importing this fills the registry.
from . import kinds

__all__ = ["kinds"]
