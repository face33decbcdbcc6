"""Registration. Each part is taken down in the reverse of the order in which it was set up."""

from . import api, operators, overlays, panels
from .host.live import handlers

_PARTS = (api, handlers, operators, panels, overlays)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
