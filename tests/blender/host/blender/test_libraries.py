import importlib
import sys
import tomllib

import pytest
from measures import PROJECT
from scenes import muster, new


@pytest.mark.parametrize("is_imported", [False, True])
def test_an_older_fonttools_is_a_message_that_says_to_restart(tmp_path, monkeypatch, is_imported):
    muster("host.blender.libraries").library("fontTools")
    (tmp_path / "fontTools.py").write_text('__version__ = "4.9.1"')
    (art := tmp_path / "a.svg").write_text('<svg><text y="20">A</text></svg>')
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "fontTools")
    if is_imported:
        importlib.import_module("fontTools")
        sys.path.remove(str(tmp_path))
    for kind, settings in (("text", {"text": "\u0416\u0416"}), ("svg", {"path": art})):
        with pytest.raises(ValueError, match=r"fonttools 4\.9\.1, .* Restart Blender"):
            new("A", kind, **settings).sample([1])


def test_the_oldest_versions_are_those_that_pip_is_told():
    declared = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = muster("host.blender.libraries").OLDEST
    assert {f"{name.lower()}>={version}" for name, version in oldest.items()} <= set(declared)
