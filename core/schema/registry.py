"""One declaration for each kind of layout, behavior, route and order.

Properties, panel rows, keyword checks, presets, the reference page and the contract tests all
derive from these.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from . import settings
from .params import ARRAYS, FILES, REFERENCES, Affects, Param, title
from .settings import BehaviorSettings, CueSettings, OrderSettings, RouteSettings
from .validation import unknown
from .values import Settings

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Kind:
    """One layout, behavior or route: its function, its own params and its traits."""

    name: str
    # Saved in files: never change or reuse one.
    number: int
    label: str
    tip: str
    params: Mapping[str, Param]
    function: Callable[..., Any]
    # The heading that menus list it under.
    group: str = ""
    # A layout whose data says how many slots it has. It is then called with a count of None.
    counts_itself: bool = False
    # A layout that picks among candidates. Rounding could change a pick, so its slots are saved.
    samples: bool = False
    # A layout in which some neighbors are nearer than the usual spacing. A cue scales it up.
    uneven: bool = False
    # A layout of rings, which looks the same after a turn.
    is_round: bool = False
    # A layout whose slots know their letters.
    writes: bool = False
    # A layout of the pieces of an object, which are then the units' models.
    cuts: bool = False
    # A layout that plays an imported show. It is also given the seconds since the time origin.
    plays: bool = False
    # A behavior that is handed the units in slot order, once for each cue in play.
    by_slot: bool = False
    # A behavior that is handed each unit's strength, to scale angles by. Others are blended by it.
    graded: bool = False
    # A behavior of the last stage: `kind(canvas, **params) -> Paint`. It has a `blend` param.
    paints: bool = False
    # A behavior whose settings are an input to the springs.
    springs: bool = False
    # A behavior whose settings are an input to steering.
    steers: bool = False
    # A behavior that can take units any distance from their slots.
    roams: bool = False
    # The first thing that a behavior changes.
    affects: Affects = Affects.PLACES
    # A layout of points as the user gave them. Adopted objects start in it, each on its own.
    lists_points: bool = False
    # For a user's own: as JSON, all that a file keeps of it; a text that changes with its code;
    # and whether its function is not at hand.
    script: str = ""
    version: str = ""
    is_missing: bool = False

    @property
    def turns(self) -> bool:
        """Whether it is a behavior that takes units round and round."""
        return any(param.period == math.tau for param in self.params.values())

    @property
    def needs_source(self) -> bool:
        """Whether it is made from something of the user's, such as points, a file or a font."""
        given = (param.type in (*ARRAYS, *FILES, *REFERENCES) for param in self.params.values())
        return self.counts_itself or any(given)


class Registry(Mapping[str, Kind]):
    """The kinds of one sort, by name. `shared` are the settings that all of them have."""

    def __init__(self, noun: str, shared: type[Settings]) -> None:
        self.noun = noun
        self.shared = shared
        self._kinds: dict[str, Kind] = {}

    def __getitem__(self, name: str) -> Kind:
        return self._kinds[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._kinds, key=lambda name: self._kinds[name].number))

    def __len__(self) -> int:
        return len(self._kinds)

    def find(self, name: Any) -> Kind:
        if not isinstance(name, str) or name not in self._kinds:
            raise unknown(self.noun, name, self)
        return self._kinds[name]

    def put(self, kind: Kind) -> None:
        self._kinds[kind.name] = kind

    def remove(self, name: str) -> None:
        del self._kinds[name]

    def __call__(self, number: int, label: str = "", **traits: Any) -> Callable[[F], F]:
        """Declare a function as a kind.

        Its name is the kind's, its docstring's first paragraph is the tooltip, and its keyword-only
        arguments are the parameters. It stays callable, with the declared defaults.
        """

        def declare(function: F) -> F:
            name = function.__name__
            params = {key: p.named(key) for key, p in (function.__kwdefaults__ or {}).items()}
            if name in self._kinds or any(kind.number == number for kind in self.values()):
                raise TypeError(f"The {self.noun} {name} repeats a name or number")
            reserved = (params.keys() | {name}) & {*self.shared.PARAMS, *settings.STRUCTURE}
            if reserved:
                raise TypeError(f"The {self.noun} {name} uses reserved names: {sorted(reserved)}")
            tip = " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split()).rstrip(".")
            self._kinds[name] = Kind(
                name, number, label or title(name), tip, params, function, **traits
            )
            function.__kwdefaults__ = {key: param.default for key, param in params.items()}
            return function

        return declare


LAYOUTS = Registry("layout", CueSettings)
BEHAVIORS = Registry("behavior", BehaviorSettings)
ROUTES = Registry("route", RouteSettings)
ORDERS = Registry("order", OrderSettings)
REGISTRIES = {registry.noun: registry for registry in (LAYOUTS, BEHAVIORS, ROUTES, ORDERS)}
