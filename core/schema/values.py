"""The values of declared settings: typed attributes for shared ones, a mapping for a kind's own."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self, TypeAlias

from ..base.signals import Constant, Signal
from .params import Param
from .validation import declared

Vector: TypeAlias = tuple[float, ...]


class Values(Mapping[str, Any]):
    """A value for each of some params: the given one, or its default.

    One that may change with time is a Signal, unless it is an empty reference.
    """

    def __init__(self, params: Mapping[str, Param], /, **given: Any) -> None:
        for name in given.keys() - params.keys():
            declared(params, name, "")
        self.params = params
        self._values: dict[str, Any] = {}
        self._still: dict[str, Any] = {}
        self._changing: dict[str, Signal[Any]] = {}
        for name, param in params.items():
            value = given.get(name, param.default)
            if not isinstance(value, Signal):
                self._still[name] = value
                value = Constant(value) if param.varies and value is not None else value
            elif value.static:
                self._still[name] = value(0)
            else:
                self._changing[name] = value
            self._values[name] = value
        self.static = not self._changing

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def at(self, frame: float) -> Mapping[str, Any]:
        """The plain value of each setting on a frame."""
        if self.static:
            return self._still
        return self._still | {name: signal(frame) for name, signal in self._changing.items()}


class Settings:
    """Settings that a subclass declares as annotated attributes, each with a Param as its value.

    On an instance, the attributes hold what `Values` holds.
    """

    PARAMS: ClassVar[dict[str, Param]]
    values: Values

    def __init_subclass__(cls) -> None:
        found = {name: each for name, each in vars(cls).items() if isinstance(each, Param)}
        inherited = (getattr(base, "PARAMS", {}) for base in cls.__bases__)
        cls.PARAMS = {name: param.named(name) for name, param in found.items()}
        cls.PARAMS |= {
            n: param for each in inherited for n, param in each.items() if n not in found
        }
        for name, param in found.items():
            if param.varies != ("Signal[" in str(cls.__annotations__[name])):
                raise TypeError(f"{cls.__name__}.{name} is a Signal if, and only if, it can vary")

    def __init__(self, **given: Any) -> None:
        values = Values(self.PARAMS, **given)
        vars(self).update(values._values, values=values)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Settings do not change. Use `replace`")

    def replace(self, **changes: Any) -> Self:
        """A copy with other values for some settings."""
        return type(self)(**{**self.values, **changes})
