"""A pytest plugin by which several runs share the test files, each taking the next one free."""

import itertools
import os
from pathlib import Path

import pytest
from sweeps import RUNS_ALL, long


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    # A test may run pytest itself.
    folder = os.environ.pop("MUSTER_LANES", "")
    if not folder or session.config.option.collectonly or session.testsfailed:
        return None
    for name, items in itertools.groupby(session.items, lambda each: each.nodeid.split("::")[0]):
        try:
            Path(folder, name.replace("/", " ")).mkdir()
        except FileExistsError:
            continue
        for item, following in itertools.pairwise([*items, None]):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            if session.shouldfail or session.shouldstop:
                return True
    return True


def pytest_collection_modifyitems(items):
    """Slow files say so and come first, so that no lane is left with one at the end."""
    seen = set()
    for item in () if RUNS_ALL else items:
        if item.get_closest_marker("first_case") and item.function in seen:
            item.add_marker(long)
        seen.add(item.function)
    items.sort(key=lambda item: not getattr(item.module, "RUNS_FIRST", False))
