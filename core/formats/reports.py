"""Check reports as a CSV file, or as one HTML page with plots."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..checks.measures import MEASURES, shown
from ..checks.report import ERROR, Finding, Report, Series
from .files import write_csv, written_whole

HEADER = ["Formation", "Severity", "Code", "Frame", "Units", "Value", "Message"]
_WIDTH, _HEIGHT, _LEFT, _BOTTOM = 460, 150, 48, 20
_STYLE = """
body{font:15px/1.45 system-ui,sans-serif;max-width:980px;margin:2em auto;padding:0 1em;color:#222}
table{border-collapse:collapse;width:100%}
td,th{text-align:left;padding:4px 10px;border-bottom:1px solid #ddd}
.error{color:#b3261e}.warning{color:#8a5a00}.ok{color:#1b7a34}
.plots{display:grid;grid-template-columns:repeat(auto-fit,minmax(400px,1fr));gap:1em;margin-top:1em}
figure{margin:0}svg{width:100%}svg text{font-size:11px;fill:#666}
"""


def row(finding: Finding) -> list[Any]:
    """A finding's cells, in the order of `HEADER`."""
    frame, value = (
        "" if number is None else round(number, 4) for number in (finding.frame, finding.value)
    )
    return [
        finding.formation,
        finding.severity,
        finding.code,
        frame,
        " ".join(map(str, finding.units)),
        value,
        finding.message,
    ]


def write_report(path: Path, reports: Sequence[Report]) -> None:
    """Write HTML to a path that ends in .html or .htm, and CSV to any other."""
    if path.suffix.lower() in (".html", ".htm"):
        with written_whole(path) as temporary:
            temporary.write_text(page(reports), "utf-8")
    else:
        write_csv(
            path, [HEADER, *(row(finding) for report in reports for finding in report.findings)]
        )


def _tag(name: str, content: str = "", /, **attributes: Any) -> str:
    """An HTML element. Its attributes are escaped here, but `content` must be markup already."""
    words = (
        f' {key.strip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    return f"<{name}{''.join(words)}>{content}</{name}>"


def page(reports: Sequence[Report]) -> str:
    """The reports as one HTML page that needs no other file."""
    head = '<meta charset="utf-8">' + _tag("title", "Muster check") + _tag("style", _STYLE)
    body = _tag("h1", "Muster check") + "".join(map(_section, reports))
    return f"<!doctype html>\n{_tag('html', head + body, lang='en')}\n"


def _table_row(finding: Finding) -> str:
    cells = _tag("td", str(row(finding)[3])) + _tag("td", escape(finding.message))
    return _tag("tr", _tag("td", finding.severity, class_=finding.severity) + cells)


def _section(report: Report) -> str:
    verdict = _tag(
        "span", "passes" if report.ok else "has errors", class_="ok" if report.ok else ERROR
    )
    headings = _tag("tr", "".join(_tag("th", name) for name in ("Severity", "Frame", "Finding")))
    rows = "".join(map(_table_row, report.findings))
    plots = (
        _plot(report, name, series)
        for name, series in report.series.items()
        if np.isfinite(series.values).any()
    )
    title = _tag("h2", f"{escape(report.formation)} {verdict}")
    return (
        title
        + "".join(_tag("p", f"{name}: {_tag('b', text)}") for name, text in report.margins.items())
        + (rows and _tag("table", headings + rows))
        + _tag("div", "".join(plots), class_="plots")
    )


def _plot(report: Report, name: str, series: Series) -> str:
    """An HTML figure that plots one measure over the frames, with its limit."""
    limit, (_, noun, unit) = report.limits.get(name, 0), MEASURES[name]
    known = np.isfinite(series.values)
    values, (first, last), right = series.values[known], series.frames[[0, -1]], _WIDTH - 6
    low, high = min(0, values.min()), max(1.1 * values.max(), 1.1 * limit, 1e-3)
    xs = _LEFT + (series.frames[known] - first) / max(last - first, 1) * (right - _LEFT)

    def y(value: float) -> float:
        return round(float(8 + (high - value) / (high - low) * (_HEIGHT - _BOTTOM - 8)), 1)

    def level(value: float, color: str, dashes: str = "none") -> str:
        line = _tag("path", d=f"M{_LEFT} {y(value)}H{right}", stroke=color, stroke_dasharray=dashes)
        return line + _tag("text", f"{value:.3g}", x=_LEFT - 5, y=y(value) + 4, text_anchor="end")

    # Where nothing was measured, as below the floor, the line breaks.
    moves = np.where(np.r_[False, known[:-1]], "L", "M")[known]
    line = "".join(f"{m}{x:.1f} {y(v)}" for m, x, v in zip(moves, xs, values, strict=True))
    parts = [
        level(low, "#999"),
        level(high, "#eee") if limit < 0.85 * high else "",
        level(limit, "#b3261e", "5 4") if limit else "",
        _tag("text", f"Frame {first:g}", x=_LEFT, y=_HEIGHT - 4),
        _tag("text", f"{last:g}", x=right, y=_HEIGHT - 4, text_anchor="end"),
        _tag("path", d=line, fill="none", stroke="#1565c0", stroke_width=1.5),
    ]
    worst = _tag("b", f"{shown(getattr(report, name))} {unit}")
    caption = f"{'Least' if name == 'min_distance' else 'Top'} {noun}: {worst}"
    caption += f", limit {limit:.4g} {unit}" if limit else ""
    picture = _tag(
        "svg",
        "".join(parts),
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label=f"{noun} over time",
    )
    return _tag("figure", _tag("figcaption", caption) + picture)
