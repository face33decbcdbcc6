"""CSS colors as the plain sRGB that the renderer knows. It paints any other black."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ...core.base.errors import MusterError
from .libraries import library

_SYSTEM_COLORS = {
    "canvas": "white",
    "window": "white",
    "canvastext": "black",
    "windowtext": "black",
}
# The other colors of the desktop differ from one viewer to the next.
_DESKTOP = (
    *("accentcolor", "active", "appworkspace", "background", "button", "captiontext", "field"),
    *("graytext", "highlight", "inactive", "info", "linktext", "mark", "menu", "scrollbar"),
    *("selecteditem", "threed", "visitedtext", "windowframe"),
)
_SPACES = {"xyz": "xyz-d65"}


def significant(tokens: Sequence[Any]) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def between_commas(tokens: Sequence[Any]) -> list[list[Any]]:
    parts: list[list[Any]] = [[]]
    for token in significant(tokens):
        parts.append([]) if token == "," else parts[-1].append(token)
    return parts


@lru_cache(4096)
def plain_color(text: str, current: str, is_dark: bool) -> str | None:
    """`#rrggbbaa`, or None for what is no color, which a browser passes over.

    Raises for one that a browser may know, and Muster does not.
    """
    token = library("tinycss2").parse_one_component_value(text, skip_comments=True)
    try:
        color = _color(token, current, is_dark)
    except (ValueError, ArithmeticError):
        is_desktop = token.type == "ident" and token.lower_value.startswith(_DESKTOP)
        if token.type != "function" and not is_desktop:
            return None
        raise MusterError(
            f"the color {text[:80]!r} cannot be read. Write it as a hex color such as #ff8800"
        ) from None
    # Browsers clip what a screen cannot show.
    return str(color.convert("srgb").clip().to_string(hex=True, alpha=True))


def _color(token: Any, current: str, is_dark: bool) -> Any:
    name = token.lower_name if token.type == "function" else ""
    if name == "light-dark":
        (light,), (dark,) = between_commas(token.arguments)
        return _color(dark if is_dark else light, current, is_dark)
    if name == "color-mix":
        return _mixed(between_commas(token.arguments), current, is_dark)
    if name:
        words = (each.serialize() for each in significant(token.arguments))
        text = f"{name}({' '.join(words)})"
    else:
        text = token.serialize() if token.type in ("ident", "hash") else ""
    named = _SYSTEM_COLORS | {"currentcolor": current}
    return library("coloraide").Color(named.get(text.lower(), text))


def _mixed(parts: list[list[Any]], current: str, is_dark: bool) -> Any:
    method = [token.serialize().lower() for token in parts[0]]
    _, space, *hue = method if method[:1] == ["in"] else ("in", "oklab")
    colors, given = [], []
    for part in parts[method[:1] == ["in"] :]:
        (color,) = (token for token in part if token.type != "percentage")
        colors.append(_color(color, current, is_dark))
        given.append(next((each.value / 100 for each in part if each.type == "percentage"), None))
    (first, second), (own, other) = colors, given
    own = own if own is not None else 0.5 if other is None else 1 - other
    other = 1 - own if other is None else other
    mixed = first.mix(
        second, other / (own + other), space=_SPACES.get(space, space), hue=[*hue, "shorter"][0]
    )
    return mixed.set("alpha", mixed.alpha(nans=False) * min(own + other, 1))
