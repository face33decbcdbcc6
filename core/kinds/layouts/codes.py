"""Codes that a phone can read."""

import numpy as np

from ...base import optional
from ...base.arrays import columns
from ...base.errors import MusterError
from ...model.slots import Slots
from ...schema import params as p
from ...schema.registry import LAYOUTS


@LAYOUTS(34, "QR Code", group="Your Own", counts_itself=True)
def qr(
    count: int | None,
    *,
    text: str = p.text("MUSTER", "What it says. Capitals and digits alone make the smallest"),
    spacing: float = p.size(1, "The distance from one module to the next"),
    correction: str = p.choice(
        "low",
        "How much of it may be missing. More makes it larger",
        {"low": "7%", "medium": "15%", "quartile": "25%", "high": "30%"},
    ),
) -> Slots:
    """A slot on each dark module of a QR code, with no border."""
    if not text:
        raise MusterError("the text is empty")
    try:
        code = optional.load("segno").make_qr(text, error=correction[0])
    except ValueError:
        raise MusterError(f"a text of {len(text):,} characters does not fit a QR code") from None
    row, column = np.nonzero(np.array([list(each) for each in code.matrix]))
    if count is not None and count != len(row):
        raise MusterError(f"this QR code takes exactly {len(row):,} units, and it has {count:,}")
    middle = (len(code.matrix) - 1) / 2
    return Slots(columns(column - middle, middle - row, 0.0) * spacing)
