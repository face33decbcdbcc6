"""The manual and the libraries that the zip carries."""

import os
import re
import tomllib
import webbrowser
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlparse

import bpy
import pytest


def test_help_opens_a_manual_whose_links_all_lead_somewhere(monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    bpy.ops.muster.help()
    first = Path(unquote(urlparse(opened[0]).path))
    pages = list(first.parent.rglob("*.html"))
    assert first in pages and len(pages) > 20
    for page in pages:
        for link in re.findall(r'(?:href|src)="([^":]+)"', page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), (page.name, link)
            assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), (page.name, link)


@pytest.mark.parametrize("python", ["cp311", "cp312", "cp313", "cp314"])
@pytest.mark.parametrize(
    "platform",
    [
        "linux.*x86_64",
        "linux.*aarch64",
        "macosx.*(x86_64|universal2)",
        "macosx.*(arm64|universal2)",
        "win_amd64",
        "win_arm64",
    ],
)
def test_every_platform_has_one_wheel_of_each_library(python, platform):
    archive = zipfile.ZipFile(os.environ["MUSTER_ZIP"])
    listed = tomllib.loads(archive.read("blender_manifest.toml").decode())["wheels"]
    assert {name[2:] for name in listed} <= set(archive.namelist())
    fitting = [n for n in listed if re.search(f"-({python}|abi3)-.*{platform}|-none-any", n)]
    assert [Path(name).name.split("-")[0] for name in fitting] == [
        "brotli",
        "coloraide",
        "cssselect2",
        "fonttools",
        "fpdf2",
        "mido",
        "packaging",
        "resvg_py",
        "segno",
        "tinycss2",
        *["uharfbuzz"] * (platform != "win_arm64"),
        "webencodings",
    ]
    assert Path(archive.filename).stat().st_size < 45e6
