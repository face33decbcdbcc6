"""Check reports as a CSV file, or as one HTML page with plots."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..checks.measures import MEASURES
from ..checks.report import Finding, Report, Series
from .files import write_csv, written_whole

HEADER = ["Formation", "Severity", "Code", "Frame", "Units", "Value", "Message"]
_WIDTH, _HEIGHT, _LEFT, _BOTTOM = 460, 150, 48, 20
_STYLE = """
body{font:15px/1.45 system-ui,sans-serif;max-width:980px;margin:2em auto;padding:0 1em;color:#222}
table{border-collapse:collapse;width:100%}td,th{text-align:left;padding:4px 10px;border-bottom:1px solid #ddd}
.error{color:#b3261e}.warning{color:#8a5a00}.ok{color:#1b7a34}
.plots{display:grid;grid-template-columns:repeat(auto-fit,minmax(400px,1fr));gap:1em;margin-top:1em}
figure{margin:0}svg{width:100%}svg text{font-size:11px;fill:#666}
"""


def row(finding: Finding) -> list[Any]:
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
    """HTML for a path that ends in .html or .htm, and else CSV."""
    if path.suffix.lower() in (".html", ".htm"):
        with written_whole(path) as temporary:
            temporary.write_text(page(reports), "utf-8")
    else:
        write_csv(
            path, [HEADER, *(row(finding) for report in reports for finding in report.findings)]
        )


def page(reports: Sequence[Report]) -> str:
    head = f'<meta charset="utf-8"><title>Muster check</title><style>{_STYLE}</style>'
    return f'<!doctype html>\n<html lang="en">{head}<h1>Muster check</h1>{"".join(map(_section, reports))}</html>\n'


def _section(report: Report) -> str:
    verdict = (
        '<span class="ok">passes</span>' if report.ok else '<span class="error">has errors</span>'
    )
    rows = "".join(
        f'<tr><td class="{f.severity}">{f.severity}</td><td>{escape(str(row(f)[3]))}</td><td>{escape(f.message)}</td></tr>'
        for f in report.findings
    )
    table = (
        f"<table><tr><th>Severity</th><th>Frame</th><th>Finding</th></tr>{rows}</table>"
        if rows
        else ""
    )
    plots = "".join(
        _plot(report, name, series)
        for name, series in report.series.items()
        if np.isfinite(series.values).any()
    )
    return f'<h2>{escape(report.formation)} {verdict}</h2>{table}<div class="plots">{plots}</div>'


def _plot(report: Report, name: str, series: Series) -> str:
    limit, (_, noun, unit) = report.limits.get(name), MEASURES[name]
    known = np.isfinite(series.values)
    low, high = (
        min(0, series.values[known].min()),
        max(1.1 * series.values[known].max(), 1.1 * (limit or 0), 1e-3),
    )
    first, last = series.frames[[0, -1]]
    xs = _LEFT + (series.frames - first) / max(last - first, 1) * (_WIDTH - _LEFT - 6)

    def y(value: Any) -> Any:
        return 8 + (high - value) / (high - low) * (_HEIGHT - _BOTTOM - 8)

    def level(value: float, color: str, dashes: str = "none") -> str:
        line = f'<path d="M{_LEFT} {y(value):.1f}H{_WIDTH - 6}" stroke="{color}" stroke-dasharray="{dashes}"/>'
        return f'{line}<text x="{_LEFT - 5}" y="{y(value) + 4:.1f}" text-anchor="end">{value:.3g}</text>'

    # Where nothing was measured, as below the floor, the line breaks.
    moves = np.where(np.r_[False, known[:-1]], "L", "M")[known]
    line = "".join(
        f"{m}{x:.1f} {y(v):.1f}"
        for m, x, v in zip(moves, xs[known], series.values[known], strict=True)
    )
    top = "" if limit and limit > 0.85 * high else level(high, "#eee")
    frames = f'<text x="{_LEFT}" y="{_HEIGHT - 4}">Frame {first:g}</text><text x="{_WIDTH - 6}" y="{_HEIGHT - 4}" text-anchor="end">{last:g}</text>'
    caption = f"{'Least' if name == 'min_distance' else 'Top'} {noun}: <b>{getattr(report, name):.4g} {unit}</b>"
    caption += f", limit {limit:.4g} {unit}" if limit else ""
    return (
        f'<figure><figcaption>{caption}</figcaption><svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{noun} over time">'
        f"{level(low, '#999')}{top}{level(limit, '#b3261e', '5 4') if limit else ''}{frames}"
        f'<path d="{line}" fill="none" stroke="#1565c0" stroke-width="1.5"/></svg></figure>'
    )
