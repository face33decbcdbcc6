"""Libraries that single kinds need. The host has its own way to load them."""

import importlib
from collections.abc import Callable
from typing import Any

loaders: list[Callable[[str], Any]] = [importlib.import_module]


def load(name: str) -> Any:
    return loaders[-1](name)
