"""Helpers around `bpy` that know nothing of formations. Only `compat.py` knows versions."""
