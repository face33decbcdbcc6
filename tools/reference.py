"""Write the reference pages from the registry."""

import importlib.util
import subprocess
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from environment import PROJECT, python_with

FOLDER = PROJECT / "docs" / "reference"
_UNITS = {
    "distance": "m",
    "angle": "rad",
    "frame": "frames",
    "speed": "m/s",
    "acceleration": "m/s\u00b2",
}
_TYPES = {
    "points": "a list of points",
    "numbers": "a list of numbers",
    "text": "text",
    "stops": "a list",
}
_INTRO = """<!-- Written by tools/reference.py from the declarations in the code. -->

# {title}

{text} A setting marked \u25c6 can be keyed and driven."""
_KINDS = {
    "layout": "Every cue also has the [cue settings](settings.md#cue).",
    "behavior": "Every behavior also has the [behavior settings](settings.md#behavior).",
    "order": "Every order also has the [order settings](settings.md#order).",
    "route": "Every route also has the [route settings](settings.md#route).",
}


def _core(name: str) -> Any:
    return import_module(f"muster.core.{name}")


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_shown, value))})"
    if isinstance(value, str):
        return f'"{value}"'
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _allowed(param: Any) -> str:
    params = _core("schema.params")
    if param.type in ("float", "int", "vector"):
        span = _core("schema.validation").describe_range(param)
        return ", ".join(filter(None, (_UNITS.get(param.unit), span)))
    if param.type in params.FILES:
        return "a file path"
    return {**_TYPES, **params.REFERENCES}.get(param.type, "")


def _meaning(param: Any) -> str:
    parts = [f"{param.full_tip}."]
    parts += [f"<br>`{name}`: {tip}." for name, tip in param.choices.items()]
    for other, values in param.when.items():
        parts.append(f"<br>Only while `{other}` is {' or '.join(map(_shown, values))}.")
    return "".join(parts)


def _table(params: Mapping[str, Any]) -> str:
    rows = ["| Setting | Default | Takes | Meaning |", "|---|---|---|---|"]
    for name, param in params.items():
        default = "" if param.default in (None, "", ()) else f"`{_shown(param.default)}`"
        mark = " \u25c6" * param.keyable
        rows.append(f"| `{name}`{mark} | {default} | {_allowed(param)} | {_meaning(param)} |")
    return "\n".join(rows)


def _kinds(noun: str, registry: Mapping[str, Any]) -> Iterator[str]:
    yield _INTRO.format(title=f"{noun.title()}s", text=_KINDS[noun])
    groups: dict[str, list[Any]] = {}
    for kind in registry.values():
        groups.setdefault(kind.group or "Kinds", []).append(kind)
    yield "\n".join(
        f"- {group}: {', '.join(f'[`{kind.name}`](#{kind.name})' for kind in kinds)}"
        for group, kinds in groups.items()
    )
    for kind in (kind for kinds in groups.values() for kind in kinds):
        yield f"## {kind.name}\n\n{kind.tip}."
        if noun in ("layout", "behavior") and not kind.plays:
            yield f"![{kind.label}](../images/{noun}s/{kind.name}.jpg)"
        yield _table(kind.params)


def _settings() -> Iterator[str]:
    settings, options = _core("schema.settings"), import_module("muster.host.stored.options")
    generator = _core("kinds.generator").GENERATOR
    yield _INTRO.format(title="Settings", text="These do not depend on a kind.")
    for title, call, params in (
        ("Formation", "f.set(...)", {**settings.FormationSettings.PARAMS, **options.WORLD}),
        ("Unit", "f.set(...)` or `role.set(...)", {**options.UNIT, **options.GAIT}),
        ("Cue", "f.add_cue(...)` or `cue.set(...)", settings.CueSettings.PARAMS),
        (
            "Part",
            "cue.add_part(...)` or `part.set(...)",
            _core("model.lists").PARTS.settings.PARAMS,
        ),
        (
            "Behavior",
            "f.add_behavior(...)` or `behavior.set(...)",
            settings.BehaviorSettings.PARAMS,
        ),
        (
            "Further falloff",
            "behavior.add_falloff(...)`, with the falloff's settings above and `falloff.set(...)",
            {"blend": settings.FurtherFalloffSettings.PARAMS["blend"]},
        ),
        ("Route", "f.set_route(...)` or `f.route.set(...)", settings.RouteSettings.PARAMS),
        ("Order", "f.add_order(...)` or `order.set(...)", settings.OrderSettings.PARAMS),
        ("Role", "f.add_role(...)` or `role.set(...)", settings.RoleSettings.PARAMS),
        *(
            (each.label, f"f.add_{each.label.lower()}(...)", {**each.more, **each.settings.PARAMS})
            for each in _core("model.lists").PLAIN_LISTS
        ),
        ("Steering", "f.set_steering(...)", settings.SteeringSettings.PARAMS),
        ("Limits", "f.set_limits(...)` or `f.check(...)", _core("model.limits").Limits.PARAMS),
        ("Generator", "f.generate(...)", {n: p for n, p in generator.items() if n[:4] != "use_"}),
        ("Display", "f.set(...)", options.DISPLAY),
    ):
        yield f"## {title}\n\nSet with `{call}`.\n\n{_table(params)}"


def pages() -> dict[str, str]:
    """The text of each file. The checkout must be importable as `muster`."""
    registries = _core("schema.registry").REGISTRIES
    parts = {f"{noun}s.md": _kinds(noun, registry) for noun, registry in registries.items()}
    parts["settings.md"] = _settings()
    return {name: "\n\n".join(page) + "\n" for name, page in parts.items()}


def main() -> int:
    if importlib.util.find_spec("numpy") is None:
        return subprocess.call([python_with("reference", "numpy"), __file__])
    spec: Any = importlib.util.spec_from_file_location("muster", PROJECT / "__init__.py")
    sys.modules["muster"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["muster"])
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
