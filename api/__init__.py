"""The console verbs, as methods on `scene.muster` and `obj.muster`. Operators call these too."""

from ..host.stored import fields, properties, scripts
from . import gaits
from .formation import FormationVerbs
from .scene import SceneVerbs


def register() -> None:
    properties.register(FormationVerbs, SceneVerbs)
    fields.after_edit[:] = [gaits.after_edit]


def unregister() -> None:
    scripts.forget(only_missing=False)
    properties.unregister()
