import ast
import re
import subprocess
import sys
from collections import Counter

import pytest
from measures import PROJECT

# A folder imports only itself and the folders before it.
ORDER = [
    "gallery",
    *(f"core/{name}" for name in ("base", "geometry", "sampling", "assignment", "schema", "model")),
    *(f"core/{name}" for name in ("world", "plan", "frame", "build", "motion")),
    *(f"core/{name}" for name in ("drill", "checks", "safety", "formats", "papers", "kinds")),
    *(f"host/{name}" for name in ("blender", "stored", "read", "write", "baking")),
    *(f"host/{name}" for name in ("edits", "migrations", "live")),
    *("api", "overlays", "operators", "panels"),
]
LAYERS = dict.fromkeys(folder.split("/")[0] for folder in ORDER)
SOURCES = [path for layer in LAYERS for path in (PROJECT / layer).rglob("*.py")]


def imports(path):
    """Everything that a file imports, as paths with slashes. Muster's own start at its root."""
    package = path.relative_to(PROJECT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.replace(".", "/") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else ()
            yield from ("/".join((*base, *module, alias.name)) for alias in node.names)


def top_names(layer):
    files = (PROJECT / layer).rglob("*.py")
    return {name.split("/")[0] for path in files for name in imports(path)}


@pytest.mark.parametrize("folder", ORDER)
def test_imports_run_one_way(folder):
    later = tuple(f"{other}/" for other in ORDER[ORDER.index(folder) + 1 :])
    files = list((PROJECT / folder).rglob("*.py"))
    assert files
    wrong = [(p.name, name) for p in files for name in imports(p) if f"{name}/".startswith(later)]
    assert wrong == []


def test_every_module_is_in_a_folder_of_that_order():
    loose = [path for path in SOURCES if not any(path.is_relative_to(PROJECT / f) for f in ORDER)]
    assert {path.name for path in loose} == {"__init__.py"}


@pytest.mark.parametrize(
    "stage", ["host/read", "core/plan", "core/frame", "core/motion", "host/write"]
)
def test_each_stage_says_what_goes_in_and_out(stage):
    text = ast.get_docstring(ast.parse((PROJECT / stage / "__init__.py").read_text("utf-8")))
    assert "Input:" in text and "Output:" in text


def test_the_tests_folders_mirror_the_source():
    for half, source in (("core", PROJECT / "core"), ("blender", PROJECT)):
        root = PROJECT / "tests" / half
        folders = {path.parent.relative_to(root) for path in root.rglob("test_*.py")}
        assert len(folders) > 5
        assert [each for each in folders if not (source / each / "__init__.py").exists()] == []


def test_every_class_says_what_it_is():
    nodes = (node for path in SOURCES for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    # An added panel has the words of its entry in the Add menu.
    own = [each for each in classes if "widgets.AddedPanel" not in map(ast.unparse, each.bases)]
    assert [each.name for each in own if not ast.get_docstring(each)] == []
    assert [
        name for name, times in Counter(each.name for each in classes).items() if times > 1
    ] == []


def test_core_needs_only_numpy_and_the_standard_library():
    assert top_names("core") - sys.stdlib_module_names == {"core", "numpy"}


def test_the_verbs_leave_blender_to_the_host():
    assert top_names("api") - sys.stdlib_module_names == {"api", "core", "gallery", "host", "numpy"}


def test_the_product_imports_no_tools_for_testing():
    assert [layer for layer in LAYERS if top_names(layer) & {"unittest", "pytest", "mock"}] == []


def test_only_the_caches_own_users_build_a_key():
    """Everything else goes through `memoized`, whose key is all that the function can see."""
    users = [p.name for p in SOURCES if re.search(r"(SHAPES|SOLUTIONS)\.(find|put)", p.read_text())]
    assert sorted(users) == ["cache.py", "known_ways.py", "matcher.py", "runs.py"]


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


def test_the_tools_and_benchmarks_import_what_is_there():
    scripts = [path for top in ("tools", "benchmarks") for path in (PROJECT / top).rglob("*.py")]
    names = {name.partition("muster/")[2] for path in scripts for name in imports(path)} - {""}
    assert names

    def exists(path):
        module = path.parent.with_suffix(".py")
        holder = module if module.exists() else path.parent / "__init__.py"
        is_module = path.with_suffix(".py").exists() or path.is_dir()
        return is_module or (holder.exists() and re.search(rf"\b{path.name}\b", holder.read_text()))

    assert [name for name in names if not exists(PROJECT / name)] == []


def test_code_outside_the_core_sees_a_plan_through_its_view():
    """Only a migration looks inside, because it has to play a plan by earlier rules."""
    outside = [p for p in SOURCES if not {"core", "migrations"} & {*p.relative_to(PROJECT).parts}]
    for path in outside:
        assert not [name for name in imports(path) if name.startswith(("core/plan", "core/frame"))]
        assert not re.search(r"\.plan\b|player\.(targets|ways|group)", path.read_text("utf-8")), (
            path
        )
