"""The console verbs, as methods on `scene.muster` and `obj.muster`. Operators call these too."""

from ..host.stored import properties
from .formation import FormationVerbs
from .scene import SceneVerbs


def register() -> None:
    properties.register(FormationVerbs, SceneVerbs)


def unregister() -> None:
    properties.unregister()
