"""Measure a formation's models again once they have changed, as when a collection gains one."""

from typing import Any

from ..read.model_prints import print_of
from ..stored import store
from . import gaits, sizes


def catch_up(obj: Any) -> None:
    if store.writing or store.why_read_only(obj):
        return
    for holder in (obj.muster, *obj.muster.role_list):
        if holder.measured_models and (now := print_of(holder)) not in ("", holder.measured_models):
            with store.editing(obj) as edit:
                edit.put(holder, "measured_models", now)
                gaits.fit(edit, holder, names := {"unit_object"})
                # An older file has measured no sizes, and keeps those that it had.
                if holder.model_sizes:
                    sizes.fit(edit, holder, names)
