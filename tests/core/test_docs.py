import re
import runpy
import sys

import pytest
from building import cue, positions, show
from measures import PROJECT, close, nearest_distances

from muster.core.schema.registry import LAYOUTS

DOCS = PROJECT / "docs"


def test_the_reference_is_current(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(PROJECT / "tools")])
    pages = runpy.run_path(PROJECT / "tools" / "reference.py")["pages"]()
    written = {path.name: path.read_text("utf-8") for path in (DOCS / "reference").iterdir()}
    assert written == pages, "Run tools/reference.py"


@pytest.mark.parametrize("page", [PROJECT / "README.md", *DOCS.rglob("*.md")], ids=lambda p: p.name)
def test_links_and_pictures_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_worked_example_adds_a_layout(monkeypatch):
    text = (DOCS / "architecture.md").read_text("utf-8")
    monkeypatch.setattr(LAYOUTS, "_kinds", dict(LAYOUTS))
    exec(
        re.search(r"```python\n(.*?)```", text, re.DOTALL)[1],
        {"__package__": "muster.core.kinds.layouts"},
    )
    slots = positions(show(cue("zigzag", count=9, spacing=2)), 0)
    assert len(slots) == 9
    close(nearest_distances(slots), 2)
