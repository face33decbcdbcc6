"""blender.org's 4.x builds have numpy 1. Run with `--old-numpy`, this holds all source to it."""

import ast
import inspect
from contextlib import suppress
from operator import attrgetter

import numpy as np
from measures import PROJECT

FOLDERS = ("api", "core", "gallery", "host", "operators", "overlays", "panels")
# What numpy 2 has added to arrays, and to functions that tell no signature.
NEW_ATTRIBUTES = {"mT", "to_device"}
NEW_KEYWORDS = {"asarray": "copy", "asanyarray": "copy", "reshape": "copy", "argsort": "stable"}


def faults_in(source):
    for node in ast.walk(ast.parse(source)):
        called = node.func if isinstance(node, ast.Call) else node
        if not isinstance(called, ast.Attribute):
            continue
        keywords = {each.arg: 0 for each in getattr(node, "keywords", ()) if each.arg}
        if called.attr in NEW_ATTRIBUTES or NEW_KEYWORDS.get(called.attr) in keywords:
            yield ast.unparse(node)
        name = ast.unparse(called)
        if name.startswith("np.") and name.replace(".", "").isidentifier():
            try:
                found = attrgetter(name[3:])(np)
                with suppress(ValueError):
                    keywords and inspect.signature(found).bind_partial(**keywords)
            except (AttributeError, TypeError):
                yield ast.unparse(node)


def test_all_source_asks_only_for_what_this_numpy_has():
    paths = [path for folder in FOLDERS for path in (PROJECT / folder).rglob("*.py")]
    assert not [(path.name, each) for path in paths for each in faults_in(path.read_text())]


def test_a_name_or_a_keyword_that_it_lacks_is_found():
    for source in ("np.linalg.nothing", "np.unique(a, no=1)", "a.reshape(1, copy=True)", "a.mT"):
        assert list(faults_in(source))
