import os
import re
import runpy
import subprocess
import sys

import pytest
from measures import PROJECT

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


EXAMPLE = """
import re
from pathlib import Path


def pytest_collection():
    text = Path("docs/architecture.md").read_text("utf-8")
    code = re.search("```python(.*?)```", text, re.DOTALL)[1]
    exec(code, {"__package__": "muster.core.kinds.layouts"})
"""


def test_the_worked_example_passes_the_tests_that_every_layout_must(tmp_path):
    (tmp_path / "example.py").write_text(EXAMPLE)
    suites = ("kinds/layouts/test_contract.py", "motion/test_every_setting.py")
    command = [sys.executable, "-m", "pytest", "-p", "example", "-k", "zigzag"]
    done = subprocess.run(
        [*command, *(f"tests/core/{suite}" for suite in suites)],
        cwd=PROJECT,
        env={**os.environ, "PYTHONPATH": str(tmp_path), "MUSTER_ALL": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 13
