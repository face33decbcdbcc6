"""Write the README, the changelog and docs/ as web pages, into the folder that is given."""

import html
import re
import shutil
import sys
from pathlib import Path

from environment import PROJECT
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 1rem }}
table {{ border-collapse: collapse }} td, th {{ border: 1px solid #8886; padding: .3rem .6rem }}
pre {{ background: #8882; padding: .8rem; overflow: auto }} img {{ max-width: 100% }}
</style>
<a href="{home}">Muster manual</a>
{body}</html>
"""


def write(folder: Path) -> None:
    shutil.copytree(PROJECT / "docs" / "images", folder / "docs" / "images")
    shutil.copy(PROJECT / "LICENSE", folder)
    markdown = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=4)
    for source in (PROJECT / "README.md", PROJECT / "CHANGELOG.md", *PROJECT.glob("docs/**/*.md")):
        name, text = source.relative_to(PROJECT), source.read_text("utf-8")
        page = _PAGE.format(
            title=html.escape(text.partition("\n")[0].lstrip("# ")),
            home="../" * (len(name.parts) - 1) + "README.html",
            body=re.sub(r'(href="[^":#]*)\.md\b', r"\1.html", markdown.render(text)),
        )
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).with_suffix(".html").write_text(page, "utf-8")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
