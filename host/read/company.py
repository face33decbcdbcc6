"""The other formations that one keeps apart from."""

from typing import Any

from ...core.base.errors import MusterError
from ...core.motion.apart.grouping import ReachOf
from ...core.motion.player import Player
from ..stored import vault
from ..stored.references import is_formation
from . import snapshots
from .foes import with_foes
from .reader import Reader
from .showings import is_ever_rendered


def is_rendered_at_all(obj: Any) -> bool:
    return is_ever_rendered(obj) and not all(each.hide_render for each in obj.users_collection)


def takes_part(obj: Any) -> bool:
    """Whether others meet a formation. Aircraft fly even where they are not rendered."""
    return obj.muster.limits_settings.aircraft or is_rendered_at_all(obj)


def _listen_to_collections(obj: Any, reader: Reader) -> None:
    reader.listened |= {c.session_uid: c for c in obj.users_collection if not c.is_embedded_data}


def _emits(obj: Any) -> bool:
    """Its detours are those of one burst, which all the others repeat."""
    return bool(obj.muster.emit_every or obj.muster.emit_every_beats)


def _library_of(obj: Any) -> str:
    return str(obj.library.filepath) if obj.library else ""


class Company:
    """A scene's formations that keep apart, each read once however many ask."""

    def __init__(self, scene: Any, reach_of: ReachOf | None = None) -> None:
        """`reach_of` says where each can be, in place of a sample."""
        self._scene, self._reach_of = scene, reach_of
        self._formations: list[Any] | None = None
        self._read: dict[Any, tuple[Reader, Player | None]] = {}

    def _other(self, obj: Any, asker: Reader) -> Player | None:
        if obj not in self._read:
            reader, player = asker.sibling(), None
            reader.watch(obj)
            _listen_to_collections(obj, reader)
            try:
                if obj.muster.keep_apart != "off" and takes_part(obj) and not _emits(obj):
                    snapshot = with_foes(obj, snapshots.take(obj, reader).snapshot, reader)
                    player = Player(snapshot, vault.load(obj))
                    player.view.verify()
            except MusterError:
                player = None
            self._read[obj] = (reader, None if reader.problems else player)
        reader, player = self._read[obj]
        asker.take_in(reader)
        return player

    def introduce(self, obj: Any, player: Player, reader: Reader) -> None:
        """Have a formation's player avoid the others. Its reader then depends on them all."""
        if not player.apart or _emits(obj):
            return
        if self._formations is None:
            self._formations = sorted(
                filter(is_formation, self._scene.objects), key=lambda o: o.name
            )
        reader.has_company = True
        _listen_to_collections(obj, reader)
        if len(self._formations) > 1 and obj in self._formations and takes_part(obj):
            everyone = {o: player if o == obj else self._other(o, reader) for o in self._formations}
            libraries = {each: _library_of(o) for o, each in everyone.items() if each}
            player.keep_apart_from(libraries, self._reach_of)
