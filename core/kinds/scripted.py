"""Layouts and behaviors from users' plain functions. A file keeps their signatures, and no code."""

import inspect
import itertools
import json
import traceback
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from ..base import seeded
from ..base.arrays import Array, lerp
from ..base.digest import digest, rounded
from ..base.errors import SCRIPT_FAILED, MusterError
from ..frame.behavior_context import BehaviorContext
from ..model.poses import Poses
from ..model.slots import Slots
from ..schema import params as p
from ..schema import validation
from ..schema.params import Param
from ..schema.registry import Kind, Registry
from ..schema.settings import STRUCTURE

GROUP = "Scripts"
# The arguments that come before the settings.
LEADING = {"layout": ("count",), "behavior": ("positions", "seconds")}
# Shared settings in place of which a function may have its own.
_MAY_HIDE = {"selection", "inside"}
_MOST_SETTINGS, _LONGEST_NAME = 64, 40
# Blender's menus hold a kind's number in single precision.
_NUMBERS = range(100_000, 1 << 24)
_BLANKS: dict[str, Param] = {
    "bool": p.toggle(False, "", keyable=True),
    "int": p.whole(0, "", low=-p.HUGE, high=p.HUGE),
    "float": p.number(0, ""),
    "text": p.text("", ""),
    "vector": p.vector((0, 0, 0), ""),
    "color": p.color((1, 1, 1, 1), ""),
}
# What stored groups and handles answer to by themselves.
_OF_GROUPS = ("id_data", "keys", "values", "items", "get", "pop", "script", "move", "route", "unit")
_SERIALS = itertools.count()


class _Script:
    """Runs a user's function, and turns whatever goes wrong into a message."""

    def __init__(self, name: str, function: Callable[..., Any] | None) -> None:
        self._name, self._function = name, function
        # Caches know it by this, so nothing of an earlier run of the script is used again.
        self.key = f"{name} {next(_SERIALS)}"

    def points(self, count: int, *leading: Any, **settings: Any) -> Array:
        name = self._name
        if self._function is None:
            raise MusterError(missing_words(name), "unknown_kind")
        try:
            result = self._function(*leading, **settings)
        except (Exception, SystemExit) as error:
            own = self._function.__code__.co_filename
            frames = traceback.extract_tb(error.__traceback__)
            where = "".join([f" on line {f.lineno}" for f in frames if f.filename == own][-1:])
            raise MusterError(
                f"{name} raised {type(error).__name__}{where}: {error}", SCRIPT_FAILED
            ) from None
        try:
            points = np.array(result, float, order="F")
        except (TypeError, ValueError):
            points = np.empty(())
        if points.shape != (count, 3):
            given = f"the shape {points.shape}" if points.ndim else f"a {type(result).__name__}"
            raise MusterError(
                f"{name} must return an array of the shape ({count}, 3), not {given}", SCRIPT_FAILED
            )
        if not (np.abs(points) <= p.HUGE).all():
            raise MusterError(
                f"{name} returned numbers that are not finite, or over {p.HUGE:g}", SCRIPT_FAILED
            )
        return points


class _Layout(_Script):
    """A user's layout."""

    def __call__(self, count: int, /, **settings: Any) -> Slots:
        return Slots(self.points(count, count, **settings))

    def trial(self) -> Array:
        return self.points(24, 24)


class _Behavior(_Script):
    """A user's behavior."""

    def __call__(self, poses: Poses, context: BehaviorContext, /, **settings: Any) -> Poses:
        places, seconds = poses.positions, context.clock.seconds(context.frame)
        moved = self.points(len(places), places.copy(), seconds, **settings)
        return poses.moved(lerp(places, moved, context.weight))

    def trial(self) -> Array:
        places = 20 * seeded.uniform(0, 24, 3) - 10
        return np.array([self.points(24, places.copy(), at) for at in (0.37, 4.9, 61.3)])


_SCRIPTS: dict[str, type[_Layout] | type[_Behavior]] = {"layout": _Layout, "behavior": _Behavior}


def missing_words(name: str) -> str:
    return f"{name} comes from a script, which has not been run. Run the script that registers it"


def _type_of(argument: inspect.Parameter) -> str:
    value, name = argument.default, argument.name
    if isinstance(value, bool | np.bool_ | str):
        return "text" if isinstance(value, str) else "bool"
    if validation.is_number(value):
        is_whole = isinstance(value, Integral) and argument.annotation not in (float, "float")
        return "int" if is_whole else "float"
    if np.iterable(value) and len(value) in (3, 4):  # type: ignore[arg-type]
        return "color" if len(value) == 4 or "color" in name else "vector"  # type: ignore[arg-type]
    allowed = "a number, True or False, a text, an (x, y, z) or an (r, g, b, a)"
    if value is argument.empty:
        raise MusterError(f"{name} needs a default: {allowed}")
    raise validation.wrong(f"The default of {name}", value, allowed)


def _version(noun: str, function: Any) -> str:
    """Changes with what a function does. Its bytecode would change with Python's version too."""
    try:
        # The user has not asked for this trial, and so wants no warnings from it.
        with np.errstate(all="ignore"):
            result = rounded(_SCRIPTS[noun]("", function).trial())
    except MusterError:
        result = None
    code = function.__code__
    numbers = sorted({float(each) for each in code.co_consts if isinstance(each, float)})
    return digest(result, sorted(code.co_names), numbers)


def declared(registry: Registry, function: Any) -> Kind:
    """The kind that a user's function makes."""
    noun, leading = registry.noun, LEADING[registry.noun]
    if not inspect.isfunction(function):
        raise validation.wrong("function", function, "a function that was written with def")
    arguments = list(inspect.signature(function).parameters.values())
    first, named = arguments[: len(leading)], arguments[len(leading) :]
    if len(first) < len(leading) or any(each.kind > each.POSITIONAL_OR_KEYWORD for each in first):
        raise MusterError(f"A {noun} must be function({', '.join(leading)}, *, settings...)")
    settings = {}
    for each in named:
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            blank = _BLANKS[type_name := _type_of(each)].named(each.name)
            settings[each.name] = (type_name, validation.checked(blank, each.default))
    signature = {
        "name": function.__name__,
        "tip": " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split()).rstrip("."),
        "version": _version(noun, function),
        "settings": settings,
    }
    return _kind(registry, signature, function)


def remembered(registry: Registry, script: str) -> Kind:
    """The kind that a file tells of, without its function."""
    try:
        return _kind(registry, json.loads(script), None)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise MusterError(f"The record of a script's {registry.noun} is damaged") from None


def _checked_name(name: str, taken: set[str], what: str) -> str:
    if not (
        name.isidentifier() and name.isascii() and name[0] != "_" and len(name) <= _LONGEST_NAME
    ):
        allowed = (
            f"up to {_LONGEST_NAME} plain letters, digits and underscores, with a letter first"
        )
        raise validation.wrong(f"The name of {what}", name, allowed)
    if name in taken or name.startswith(("bl_", "rna_")):
        raise MusterError(f"Muster uses the name {name!r} itself. Give {what} another")
    return name


def _kind(registry: Registry, signature: Mapping[str, Any], function: Any) -> Kind:
    taken = {*registry.shared.PARAMS, *STRUCTURE, *_OF_GROUPS}
    built_in = {name for name, kind in registry.items() if not kind.script}
    name = _checked_name(signature["name"], taken | built_in | {"home"}, f"the {registry.noun}")
    if len(signature["settings"]) > _MOST_SETTINGS:
        raise MusterError(f"{name} has more than {_MOST_SETTINGS} settings")
    params = {}
    for key, (type_name, default) in signature["settings"].items():
        blank = _BLANKS[type_name].named(
            _checked_name(key, taken - _MAY_HIDE, f"that setting of {name}")
        )
        params[key] = replace(
            blank, default=validation.checked(blank, default), tip=f"A setting of {name}"
        )
    return Kind(
        name=name,
        number=_NUMBERS[zlib.crc32(name.encode()) % len(_NUMBERS)],
        label=p.title(name),
        tip=str(signature["tip"]) or "From a script",
        params=params,
        function=_SCRIPTS[registry.noun](name, function),
        group=GROUP,
        roams=True,
        script=json.dumps(signature),
        version=str(signature["version"]),
        is_missing=function is None,
    )
