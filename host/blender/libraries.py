"""The libraries that the zip carries as wheels."""

import importlib.util
import re
from pathlib import Path
from typing import Any

from ...core.base import optional
from ...core.base.errors import MusterError

# All add-ons share one Python, so another's copy of these may be the one that is found.
OLDEST = {"fontTools": "4.60", "coloraide": "8.0", "cssselect2": "0.8", "tinycss2": "1.5"}


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)]


def _refuse_older(package: str) -> None:
    version = getattr(importlib.import_module(package), "__version__", "0")
    if _numbers(version) < _numbers(OLDEST[package]):
        raise MusterError(
            f"another add-on has loaded {package.lower()} {version}, and Muster needs "
            f"{OLDEST[package]} or later. Restart Blender. If that does not help, update or "
            "disable that add-on, and restart again"
        )


def library(name: str) -> Any:
    """A module of one of the zip's wheels. They are slow to import, so that waits for a use."""
    found = importlib.util.find_spec(package := name.partition(".")[0])
    if not (found and found.origin and Path(found.origin).exists()):
        # Any run of Blender with factory settings removes the wheels that it had unpacked.
        muster = __name__.rsplit(".", 3)[0]
        importlib.import_module("addon_utils").extensions_refresh(True, [muster])
        importlib.invalidate_caches()
    try:
        if package in OLDEST:
            _refuse_older(package)
        return importlib.import_module(name)
    except ImportError:
        raise MusterError(
            f"the library {name} is missing. Install the zip that tools/build.py writes"
        ) from None


optional.loaders.append(library)
