"""The order in which the parts of a line stand, when some of it runs to the left.

The renderer orders the letters of one font by itself, but garbles a line that has several.
"""

import itertools
import unicodedata
from collections.abc import Sequence

_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "number", "AN": "number"}


def _kinds(characters: str, base: str) -> list[str]:
    """L, R or number for each character. It is empty for one that goes with its neighbors."""
    classes = [unicodedata.bidirectional(each) for each in characters]
    kinds, strong = [], base
    for at, own in enumerate(classes):
        digits = [_KINDS.get(each) == "number" for each in classes[max(at - 1, 0) : at + 2]]
        in_number = (own in ("CS", "ES") and sum(digits) == 2) or (own == "ET" and any(digits))
        kind = "number" if in_number else _KINDS.get(own, "")
        strong = kind if kind in ("L", "R") else strong
        kinds.append("L" if kind == "number" and strong == "L" else kind)
    return kinds


def levels(characters: str) -> list[int]:
    """Each character's level, as Unicode's bidirectional algorithm has it. Odd ones run left."""
    strong = (_KINDS.get(unicodedata.bidirectional(each)) for each in characters)
    base = next((kind for kind in strong if kind in ("L", "R")), "L")
    kinds = _kinds(characters, base)
    sides = [kind.replace("number", "R") for kind in kinds]
    opened: list[int] = []
    for at, character in enumerate(characters):
        if character in "([{":
            opened.append(at)
        elif character in ")]}" and opened:
            first = opened.pop()
            before = next(filter(None, reversed(sides[:first])), base)
            if inside := set(filter(None, sides[first:at])):
                sides[first] = sides[at] = base if base in inside else before

    def nearest(order: Sequence[str]) -> list[str]:
        return list(itertools.accumulate(order, lambda last, own: own or last, initial=base))[1:]

    around = zip(kinds, nearest(sides), nearest(sides[::-1])[::-1], strict=True)
    found = [kind or (before if before == after else base) for kind, before, after in around]
    return [{"L": 2 * (base == "R"), "R": 1, "number": 2}[kind] for kind in found]


def left_to_right(run_levels: Sequence[int]) -> list[int]:
    """The indices of runs with these levels, as they stand."""
    order = list(range(len(run_levels)))
    for level in (2, 1):
        groups = itertools.groupby(order, lambda at: run_levels[at] >= level)  # noqa: B023
        order = [at for turns, run in groups for at in list(run)[:: -1 if turns else 1]]
    return order
