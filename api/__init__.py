"""The console verbs, as methods on `scene.muster` and `obj.muster`. Operators call these too."""

from ..host import migrations
from ..host.edits import gaits, ranges, remeasuring, sizes, sounds
from ..host.read import reading
from ..host.stored import fields, properties, scripts
from .formation import FormationVerbs
from .scene import SceneVerbs


def register() -> None:
    properties.register(FormationVerbs, SceneVerbs)
    fields.after_edit[:] = [
        gaits.after_edit,
        sizes.after_edit,
        ranges.after_edit,
        sounds.after_edit,
    ]
    reading.upgrades[:] = [migrations.upgrade_all]
    reading.catch_ups[:] = [remeasuring.catch_up, sounds.catch_up]


def unregister() -> None:
    scripts.forget(only_missing=False)
    properties.unregister()
