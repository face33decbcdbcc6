"""Bring a formation that an earlier release saved up to today's format, one format at a time."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import bpy

from ...core.base.errors import MusterError
from ..blender import probe
from ..blender.scenes import scene_of
from ..stored import store
from ..stored.properties import FORMAT_VERSION, is_current
from ..stored.references import is_formation
from . import format_1_rules, format_2, format_3


class Migration(NamedTuple):
    """The step from one format to the next. Each part takes the object and its scene."""

    # Store what keeps it playing as it did. A setting that the older format's keys were made of
    # is changed through `changed_settings`, because results may wait to be carried.
    settings: Callable[[Any, Any], None] | None = None
    # Put its saved results and its bake under the new keys. It may raise, to be tried again later.
    results: Callable[[Any, Any], None] | None = None


# By the format that each leads to.
MIGRATIONS = {
    2: Migration(format_2.store_settings, format_2.carry_results),
    3: Migration(format_3.store_settings, format_3.carry_results),
}


def upgrade_all() -> None:
    """Migrate the file's formations. While one is broken, its results wait as they are."""
    old: list[Any] = [obj for obj in bpy.data.objects if is_formation(obj) and not is_current(obj)]
    with store.quietly(), probe.session():
        # All settings come first, because a follower's keys take in its leader's.
        for obj in old:
            for version in range(obj.muster.version + 1, FORMAT_VERSION + 1):
                if step := MIGRATIONS[version].settings:
                    step(obj, scene_of(obj))
                obj.muster.version = version
        for obj in old:
            with suppress(MusterError):
                for version in range(max(obj.muster.results_version, 1) + 1, FORMAT_VERSION + 1):
                    if step := MIGRATIONS[version].results:
                        step(obj, scene_of(obj))
                    obj.muster.results_version = version
        formations: list[Any] = list(filter(is_formation, bpy.data.objects)) if old else []
        if all(map(is_current, formations)):
            for obj in formations:
                obj.muster.migrated = ""
                for name in format_1_rules.RETIRED:
                    obj.muster.pop(name, None)
