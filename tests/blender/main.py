"""Runs pytest inside Blender. The first argument is a folder that holds pytest."""

import os
import sys
from pathlib import Path

import bpy

if (major := os.environ.get("MUSTER_BLENDER_MAJOR")) and bpy.app.version[0] < int(major):
    sys.exit(f"These tests are for Blender {major}, and this is {bpy.app.version_string}")

packages, *arguments = sys.argv[sys.argv.index("--") + 1 :]
sys.path.insert(0, packages)
sys.dont_write_bytecode = True

import pytest  # noqa: E402

chosen = any(argument.startswith("tests") for argument in arguments)
sys.exit(pytest.main(["-q", *([] if chosen else [str(Path(__file__).parent)]), *arguments]))
