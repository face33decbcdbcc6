"""The verbs of `scene.muster`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import gallery
from ..core.base.work import finish
from ..core.drill.venue_settings import settings_of, venue_from
from ..core.kinds import scripted
from ..core.schema import validation
from ..core.schema.registry import REGISTRIES
from ..host.blender import probe, venue_mesh
from ..host.blender.marker import color_material
from ..host.blender.paths import as_path, user_presets
from ..host.blender.scenes import stretch_of
from ..host.edits import beat_markers
from ..host.live import runtime
from ..host.stored import scripts, venues
from ..host.stored.tempos import tempo_of
from . import (
    checking,
    demos,
    drill,
    drill_import,
    flight_import,
    frame_rate,
    members,
    moments,
    music,
    presets,
    site,
    splitting,
)
from .creation import with_first_cue
from .templates import SELECTED, from_template


@probe.in_sessions
class SceneVerbs:
    """Make formations in this scene."""

    id_data: Any

    def new(
        self,
        name: str,
        layout: str | None = None,
        count: int | None = None,
        unit: Any = SELECTED,
        template: str | None = None,
        **settings: Any,
    ) -> Any:
        """Make a formation with a first cue, which is a grid unless you name its `layout`.

        `unit` is an object, a collection, "glow" or None. A `template` is "blank", "logo_reveal",
        "army", "drone_show" or "drill". With one, a selected curve becomes the route, and unless
        you give a `unit`, a selected model becomes that and is hidden.
        """
        if template is not None:
            first = {"layout": layout, "count": count, **settings}
            return from_template(self.id_data, name, template, unit, first)
        first = {"layout": "grid" if layout is None else layout, "count": count, **settings}
        return with_first_cue(self.id_data, name, None if unit is SELECTED else unit, first)

    def adopt(self, name: str, objects: Iterable[Any]) -> Any:
        """Make a formation of these objects, in this order, starting where they stand."""
        objects = members.as_objects(objects)
        places = members.places_of(self.id_data, objects)[:, :3, 3]
        # On the floor under their middle, so that later layouts form where the objects are.
        middle = np.array([*places[:, :2].mean(0), places[:, 2].min()], np.float32)
        formation = self.new(name, "custom", points=places - middle)
        formation.id_data.location = middle
        members.take_in(formation.id_data, objects)
        return formation

    def split(self, obj: Any, by: str | None = None) -> Any:
        """Make a formation of a text's "letters" or "words", or of a mesh's "islands".

        It looks as the object does, and follows its edits. The object is hidden.
        """
        return splitting.split(self.id_data, obj, by)

    def import_trajectories(self, path: Any, straight: bool = False) -> Any:
        """Make a formation from a .skyc file, a Skybrush ZIP, or a table of timed places.

        The scene is made long enough to play it. A .skyc file brings its cues, limits and fence.
        With `straight`, units go straight and evenly from row to row, as marchers do.
        """
        name, pace = as_path(path).stem or "Show", 1 / stretch_of(self.id_data)
        settings = flight_import.read_settings(path)
        formation = self.new(name, "recording", path=path, pace=pace, straight=straight)
        flight_import.set_up_import(formation.id_data, settings)
        return formation

    def set_site(
        self, latitude: float, longitude: float, heading: float, altitude: float | None = None
    ) -> None:
        """Say where the origin is, for .skyc files: in degrees, and metres above sea level.

        `heading` is the angle from north to +X, clockwise, in radians.
        """
        site.set_site(self.id_data, site.Site(latitude, longitude, heading, altitude))

    def set_venue(self, kind: str | None, **settings: Any) -> None:
        """Say where the drill is: "high_school", "college", "nfl", "gym", "stage", or None.

        In real metres, it takes a `size` for the last two, a `step`, `bounds`, and `side_lines`
        and `depth_lines` by name. It also takes `sides`, `rounding` and `true_hashes`.
        """
        venues.put(self.id_data, None if kind is None else venue_from(kind, settings))

    @property
    def venue(self) -> dict[str, Any] | None:
        """The venue's settings, as `set_venue` takes them."""
        return settings_of(venue) if (venue := venues.venue_of(self.id_data)) else None

    def add_venue_mesh(self) -> Any:
        """A new object with the venue's floor and lines, for renders."""
        return venue_mesh.add(self.id_data, drill.needed_venue(self.id_data))

    def import_drill(self, path: Any) -> Any:
        """Make a formation from a .dots or .shw file, or a table of players and sets.

        Its `import_notes` say what could not be carried.
        """
        return drill_import.import_drill(self.id_data, path)

    def check(self, require_baked: bool = False) -> list[checking.Checked]:
        """Check every formation of the scene by its own limits."""
        return finish(checking.check(self.id_data, require_baked=require_baked))

    def from_preset(self, name_or_path: Any) -> Any:
        """Build a gallery demo, or make a formation from a preset's name or file."""
        if isinstance(name_or_path, str) and name_or_path in gallery.DEMOS:
            return demos.build(self.id_data, name_or_path)
        saved = {path.stem: path for path in user_presets("formation")}
        path = saved.get(str(name_or_path)) or as_path(name_or_path)
        if not path.suffix and not path.exists():
            raise validation.unknown("preset", name_or_path, [*gallery.DEMOS, *saved])
        preset = presets.load(path)
        formation = presets.build(self.id_data, path.stem, preset)
        for note in preset["omitted"]:
            print(f"Not in the preset. {note}")
        return formation

    def marker(self, name: str) -> moments.Moment:
        """The moment of a timeline marker, for a `start` or an `end` to follow."""
        return moments.of_marker(self.id_data, name)

    def beat(self, number: float) -> moments.Moment:
        """The moment of a beat of the music. The first is 1."""
        return moments.of_beat(self.id_data, number)

    def bar(self, number_or_mark: int | str) -> moments.Moment:
        """The moment of the beat on which a bar now begins, by its number or rehearsal mark."""
        return moments.of_bar(self.id_data, number_or_mark)

    def beats(self, count: float) -> moments.Beats:
        """A length in beats: for a `duration` or a part's `delay`, or to add to a moment."""
        return moments.Beats.of(count)

    @property
    def tempos(self) -> list[tuple[Any, ...]]:
        """The tempo map, as `set_tempo` takes it."""
        changes = tempo_of(self.id_data).changes
        return [(beat, tempo, *["gradual"] * gradual) for beat, tempo, gradual in changes]

    def set_tempo(
        self, tempos: Any, first: float | None = None, meter: Any = None, marks: Any = None
    ) -> None:
        """Set one tempo, or (beat, tempo) pairs, which may end in "gradual".

        Beat 1 is on the frame `first`, at first the scene's start. `meter` is the beats in a bar,
        or (bar, beats) pairs, and `marks` are (bar, name) pairs. Those three stay unless given.
        """
        music.set_tempo(self.id_data, tempos, first, meter, marks)

    def import_tempo(self, path: Any, first: float | None = None) -> list[str]:
        """Take the tempo map from a MIDI or MusicXML file. Returns what that leaves unsaid."""
        return music.import_tempo(self.id_data, path, first)

    def set_frame_rate(self, fps: float) -> list[str]:
        """Change the rate, so that all plays as before in seconds. Returns what could not."""
        notes = frame_rate.set_frame_rate(self.id_data, fps)
        runtime.distrust()
        return notes

    def add_beat_markers(
        self, tempo: float | None = None, first: float | None = None, every: int = 1
    ) -> list[Any]:
        """Put a marker on the beats, from the frame `first` to the scene's end. Returns them.

        Earlier beats stay. Without a `tempo`, the beats are those of the tempo map.
        """
        return beat_markers.add_beat_markers(self.id_data, tempo, first, every)

    def color_material(self) -> Any:
        """A material that shows each unit's color, live and baked."""
        return color_material()

    def register(self, of: str, function: Any) -> str:
        """Make a "layout" or a "behavior" of a plain function, whose name it gets and returns."""
        if not isinstance(of, str) or of not in scripted.LEADING:
            raise validation.unknown("kind", of, scripted.LEADING)
        name = scripts.register(REGISTRIES[of], function)
        runtime.distrust()
        return name

    def kinds(self, of: str) -> list[str]:
        """The names of every "layout", "behavior", "route" or "order", or of each "preset"."""
        if of == "preset":
            return list(gallery.DEMOS)
        if not isinstance(of, str) or of not in REGISTRIES:
            raise validation.unknown("kind", of, [*REGISTRIES, "preset"])
        return [
            name for name, kind in REGISTRIES[of].items() if not (kind.plays or kind.is_missing)
        ]
