"""Runs pytest inside Blender. The first argument is a folder that holds pytest."""

import sys
from pathlib import Path

packages, *arguments = sys.argv[sys.argv.index("--") + 1 :]
sys.path.insert(0, packages)
sys.dont_write_bytecode = True

import pytest  # noqa: E402

chosen = any(argument.startswith("tests") for argument in arguments)
sys.exit(pytest.main(["-q", *([] if chosen else [str(Path(__file__).parent)]), *arguments]))
