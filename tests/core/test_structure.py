import ast
import subprocess
import sys

import pytest
from measures import PROJECT

LAYERS = ["gallery", "core", "host", "api", "operators", "overlays", "panels"]
SOURCES = [path for layer in LAYERS for path in (PROJECT / layer).rglob("*.py")]


def imports(path):
    """The top-level name of everything that a file imports. Muster's own are its layers."""
    package = path.relative_to(PROJECT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            for alias in node.names:
                yield (*base, *(node.module or alias.name).split("."))[0]


@pytest.mark.parametrize("layer", LAYERS[:4])
def test_imports_run_one_way(layer):
    higher = set(LAYERS[LAYERS.index(layer) + 1 :])
    files = list((PROJECT / layer).rglob("*.py"))
    assert files
    assert [path for path in files if higher & set(imports(path))] == []


def test_core_needs_only_numpy_and_the_standard_library():
    used = {name for path in (PROJECT / "core").rglob("*.py") for name in imports(path)}
    assert used - sys.stdlib_module_names == {"core", "numpy"}


def test_only_compat_knows_blender_versions():
    assert [path.name for path in SOURCES if "app.version" in path.read_text("utf-8")] == [
        "compat.py"
    ]


def test_the_package_imports_without_blender_and_every_module_with_its_stubs():
    program = f"""
import importlib, importlib.util, pkgutil, sys
spec = importlib.util.spec_from_file_location("muster", {str(PROJECT / "__init__.py")!r})
sys.modules["muster"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["muster"])
import muster.core.motion.player
assert "bpy" not in sys.modules
from stubs import install
install()
import muster.addon
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=PROJECT / "tests")
