"""Work out an SVG file's CSS as a browser does, and leave each element its plain values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ...core.base.errors import MusterError
from ...core.formats.svg import MARKERS, tag_of, with_own_copies
from .css_colors import plain_color
from .libraries import library

# Each property that is a color, and its value where nothing sets it.
_COLORS = {"color": "black", "fill": "black", "stroke": "none", "lighting-color": "white"}
_COLORS |= {"stop-color": "black", "flood-color": "black"}
_INHERITED = ("color", "fill", "stroke")
_PAINTS = ("none", "context-fill", "context-stroke")
# These end up as attributes, where `svg_strokes` looks for them.
_ATTRIBUTES = {*_COLORS, *MARKERS, "vector-effect", "paint-order", "transform"}
_ATTRIBUTES |= {"stroke-width", "stroke-dasharray", "stroke-dashoffset"}
_MEDIA = re.compile(r"(only )?((all|screen)( and |$))?(\(prefers-color-scheme: ?light\))?")
# With one of these, the same element may look different in each of its uses.
_BY_CONTEXT = re.compile(r"var\(|light-dark\(|color-mix\(|non-scaling-stroke", re.I)
_LONGEST_VALUE, _DEEPEST_VARIABLE = 10_000, 32


class Declaration(NamedTuple):
    """One property's value, as it is written."""

    name: str
    value: str
    is_important: bool = False


def _declarations(css: Any) -> Iterator[Declaration]:
    parser = library("tinycss2")
    for each in parser.parse_blocks_contents(css, skip_comments=True):
        if each.type == "declaration":
            name = each.name if each.name.startswith("--") else each.lower_name
            value = parser.serialize([t for t in each.value if t.type != "comment"]).strip()
            for own in MARKERS if name == "marker" else (name,):
                yield Declaration(own, value, each.important)


def _is_for_screens(media: str) -> bool:
    """Whether a media query holds on a light screen of any size."""
    return any(_MEDIA.fullmatch(" ".join(query.split())) for query in media.lower().split(","))


def _rules(css: Any, is_layered: bool = False) -> Iterator[tuple[Any, bool]]:
    """The rules of a style sheet that apply, and whether each is in a layer."""
    parser = library("tinycss2")
    for rule in parser.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            yield rule, is_layered
        elif rule.type == "at-rule" and rule.content:
            kind, condition = rule.lower_at_keyword, parser.serialize(rule.prelude).strip().lower()
            is_supported = kind == "supports" and not condition.startswith("not")
            if kind == "layer" or is_supported or (kind == "media" and _is_for_screens(condition)):
                yield from _rules(rule.content, is_layered or kind == "layer")


def _declared(root: Element) -> dict[Element, list[Declaration]]:
    """Each element's declarations, from the weakest on. The style sheets are emptied."""
    selectors = library("cssselect2")
    matcher, inline, declared = selectors.Matcher(), cache(lambda css: [*_declarations(css)]), {}
    for sheet in (each for each in root.iter() if tag_of(each) == "style"):
        css, sheet.text = sheet.text or "", ""
        for rule, is_layered in _rules(css if _is_for_screens(sheet.get("media", "")) else ""):
            try:
                compiled = selectors.compile_selector_list(rule.prelude)
            except selectors.SelectorError:
                continue
            payload = not is_layered, [*_declarations(rule.content)]
            for selector in (each for each in compiled if not each.pseudo_element):
                matcher.add_selector(selector, payload)
    for wrapper in selectors.ElementWrapper.from_xml_root(root).iter_subtree():
        element = wrapper.etree_element
        own = [
            Declaration(name, element.attrib.pop(name).strip())
            for name, value in list(element.items())
            if name in _COLORS or name == "filter" or (name != "style" and "var(" in value.lower())
        ]
        for _, matched in sorted((m[-1] for m in matcher.match(wrapper)), key=lambda m: m[0]):
            own += matched
        own += inline(element.attrib.pop("style", ""))
        declared[element] = sorted(own, key=lambda each: each.is_important)
    return declared


def _substituted(value: str, variables: Mapping[str, str], within: Sequence[str] = ()) -> str:
    """A value without `var()`. Raises KeyError where a variable has no value, or needs its own."""
    if "var(" not in value.lower():
        return value
    if len(within) > _DEEPEST_VARIABLE:
        raise MusterError(f"its CSS variables are over the limit of {_DEEPEST_VARIABLE} in a row")
    parser, text = library("tinycss2"), ""
    for token in parser.parse_component_value_list(value):
        if token.type != "function":
            text += token.serialize()
        elif token.lower_name != "var":
            inside = _substituted(parser.serialize(token.arguments), variables, within)
            text += f"{token.name}({inside})"
        else:
            name, comma, fallback = map(str.strip, parser.serialize(token.arguments).partition(","))
            try:
                if name in within:
                    raise KeyError(name)
                text += _substituted(variables[name], variables, (*within, name))
            except KeyError:
                if not comma:
                    raise
                text += _substituted(fallback, variables, within)
        if len(text) > _LONGEST_VALUE:
            raise MusterError(f"a CSS value is over the limit of {_LONGEST_VALUE:,} characters")
    return text


class _Context(NamedTuple):
    """What an element hands down that its children's values may depend on."""

    variables: Mapping[str, str] = {}
    color: str = "black"
    is_dark: bool = False


def _paint(name: str, value: str, context: _Context) -> str | None:
    """The plain value of a property that is a color. None where a browser would pass it over."""
    word, is_paint = value.lower(), name in ("fill", "stroke")
    if word == "initial" or (word in ("unset", "revert") and name not in _INHERITED):
        return _COLORS[name]
    if word in ("inherit", "unset", "revert") or (word, name) == ("currentcolor", "color"):
        return "inherit"
    if word == "currentcolor":
        return "currentColor"
    if is_paint and word in _PAINTS:
        return word
    if is_paint and (link := re.match(r"url(\([^)]*\))\s*(.*)", value, re.I | re.S)):
        return f"url{link[1]} {_paint(name, link[2], context) or ''}".strip()
    # A color for print may follow the one for screens.
    color = re.sub(r"(?<=\S)\s+(icc-|device-|cielab|cielch).*", "", word)
    return plain_color(color, context.color, context.is_dark)


def _filters(value: str, context: _Context) -> str:
    """A list of filters, with plain colors in its drop shadows."""
    parser = library("tinycss2")
    tokens = parser.parse_component_value_list(value)
    for token in tokens:
        if token.type == "function" and token.lower_name == "drop-shadow":
            for at, part in enumerate(token.arguments):
                is_color = part.type in ("function", "ident", "hash")
                if is_color and (color := _paint("flood-color", part.serialize(), context)):
                    token.arguments[at] = parser.parse_one_component_value(color)
    return str(parser.serialize(tokens))


def _winner(name: str, values: Sequence[str], context: _Context) -> str | None:
    """The plain value of the strongest declaration that is valid."""
    for at, written in reversed(list(enumerate(values))):
        try:
            value = _substituted(written, context.variables)
        except KeyError:
            return None
        if name not in _COLORS:
            return _filters(value, context) if name == "filter" else value
        # A variable's value is not checked until it has won.
        if (plain := _paint(name, value, context)) or value != written or not at:
            return plain
    return None


def _restyle(
    element: Element, declared: Mapping[Element, list[Declaration]], above: _Context
) -> _Context:
    """Give an element its plain values. Returns what it hands down."""
    values: dict[str, list[str]] = {}
    for name, value, _ in declared.get(element, ()):
        # The strongest come last, which decides between a shorthand and its parts.
        values[name] = [*values.pop(name, ()), value]
    context = above
    if own := {name: values.pop(name)[-1] for name in list(values) if name.startswith("--")}:
        context = context._replace(variables=_computed(own, above.variables))
    if scheme := _winner("color-scheme", values.pop("color-scheme", ()), context):
        context = context._replace(is_dark={*scheme.lower().split()} - {"only"} == {"dark"})
    style = []
    for name in sorted(values, key=lambda name: name != "color"):
        if not (plain := _winner(name, values[name], context)):
            continue
        if name == "color" and plain != "inherit":
            context = context._replace(color=plain)
        if name in _ATTRIBUTES:
            element.set(name, plain)
        else:
            style.append(f"{name}:{plain}")
    if style:
        element.set("style", ";".join(style))
    return context


def _computed(own: Mapping[str, str], inherited: Mapping[str, str]) -> dict[str, str]:
    """All variables. One that goes by another does so where it is set, not where it is used."""
    written = {**inherited, **own}
    computed = dict(written)
    for name, value in own.items():
        try:
            computed[name] = _substituted(value, written, (name,))
        except KeyError:
            del computed[name]
    return computed


def apply_styles(root: Element) -> dict[Element, Element]:
    """Leave no style sheet, variable, or color that the renderer does not know.

    Where it matters who uses an element, each `use` gets its own copy. Those are returned.
    """
    declared, copies = _declared(root), dict[Element, Element]()
    values = {each.value for own in declared.values() for each in own}
    if any(map(_BY_CONTEXT.search, values | {e.get("vector-effect", "") for e in declared})):
        copies, originals = with_own_copies(root)
        declared |= {copy: declared[original] for copy, original in originals.items()}
    used, waiting = set(copies.values()), [(root, _Context())]
    for element, above in waiting:
        context = _restyle(element, declared, above)
        children = [copies[element]] if element in copies else [e for e in element if e not in used]
        waiting += ((child, context) for child in children)
    return copies
