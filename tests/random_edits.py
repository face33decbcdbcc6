"""A user who edits a scene at random, through the console API and Blender's own."""

import random
from functools import partial

import bpy
from mathutils import Vector
from media import sound
from scenes import box, collection, curve, curves_of, go, key, linked, muster, new, save

_LAYOUTS = ("grid", "ring", "wedge", "line", "spiral", "sphere", "poisson", "star", "text", "cloud")
_BEHAVIORS = {
    "rotate": "speed",
    "wave": "amplitude",
    "noise": "amplitude",
    "pulse": "amount",
    "boids": "speed",
    "shuffle": "frequency",
    "lag": "delay",
    "attract": "strength",
    "phase_shift": "speed",
    "bend": "angle",
    "random": "frequency",
    "step": "weight",
    "spring": "weight",
    "wipe": "softness",
    "ramp": "scroll",
}
_MOST_FORMATIONS = 2


def formations():
    return [obj.muster for obj in bpy.context.scene.objects if obj.muster.version]


class Editor:
    """Each public method is one step. Any may raise a ValueError, as a user's mistake does."""

    def __init__(self, seed, folder):
        self._random, self._folder = random.Random(seed), folder
        self._pick, self._between = self._random.choice, self._random.uniform

    def next_step(self):
        steps = [name for name in vars(Editor) if name[0] != "_" and name != "next_step"]
        return getattr(self, self._pick(steps) if formations() else "create")

    def _formation(self):
        return self._pick(formations())

    def _frame(self):
        return self._random.randint(-3, 40)

    def _point(self, reach=6):
        return tuple(self._between(-reach, reach) for _ in range(3))

    def _sources(self, kind=""):
        return [obj for obj in bpy.context.scene.objects if obj.name.startswith(f"Source {kind}")]

    def _source(self, kind):
        """An object for formations to use: often one that is in use already."""
        if self._sources(kind) and self._random.random() < 0.6:
            return self._pick(self._sources(kind))
        if kind == "curve":
            obj = curve([self._point(12) for _ in range(3)], self._pick(("POLY", "BEZIER")))
        else:
            obj = box(size=(1, 2, 1)) if kind == "mesh" else linked("Empty")
            obj.location = self._point()
        obj.name = f"Source {kind}"
        return obj

    def _any_source(self):
        return self._source(self._pick(("curve", "mesh", "empty")))

    def _layout(self):
        kind = self._pick((*_LAYOUTS, "path", "mesh"))
        sources = {"path": ("curve", "curve"), "mesh": ("source", "mesh")}
        if kind in sources:
            return {"layout": kind, sources[kind][0]: self._source(sources[kind][1])}
        return {"layout": kind}

    def _number(self, formation):
        """A part of a formation, and the name of a number of it that can be keyed."""
        if formation.behaviors and self._random.random() < 0.5:
            behavior = self._pick(formation.behaviors)
            return behavior, self._pick(("weight", _BEHAVIORS.get(behavior.kind, "weight")))
        return self._pick(formation.cues), self._pick(("scale", "jitter", "lift", "bow"))

    def create(self):
        if len(formations()) < _MOST_FORMATIONS:
            unit = self._pick((None, self._source("mesh")))
            new("A", count=self._random.randint(1, 9), unit=unit, **self._layout())

    def start_from_a_template(self):
        if len(formations()) < _MOST_FORMATIONS:
            template, unit = self._pick(("blank", "logo_reveal", "army")), self._source("mesh")
            new(
                "T",
                count=self._random.randint(4, 9),
                template=template,
                unit=self._pick((None, unit)),
            )

    def remove_panel(self):
        formation = self._formation()
        formation.remove_panel(self._pick(formation.panels or ["route"]))

    def paint(self):
        materials = self._formation().id_data.data.materials
        materials.clear() if materials else materials.append(bpy.data.materials.new("Paint"))

    def insert_cue(self):
        self._formation().insert_cue("ring", self._frame()).reorder(self._pick((-1, 0, 1)))

    def adopt(self):
        if len(formations()) < _MOST_FORMATIONS:
            objects = [box("Own", location=self._point()) for _ in range(4)]
            bpy.context.scene.muster.adopt("Own", objects).add_cue("ring", self._frame(), 12)

    def add_cue(self):
        more = self._pick(({}, {}, {"stagger": 5}, {"count": 4}, {"color": (1, 0, 0)}))
        self._formation().add_cue(
            start=self._frame(), duration=self._between(1, 20), **self._layout(), **more
        )

    def add_counted_cue(self):
        formation = self._formation()
        count = self._pick((formation.count, self._random.randint(1, 12)))
        spare = self._pick(("hide", "park"))
        formation.add_cue(
            self._pick(("ring", "grid", "line")), self._frame(), 9, count=count, spare=spare
        )

    def add_triggered_cue(self):
        near = {"trigger_object": self._source("empty"), "trigger_distance": self._between(4, 14)}
        self._formation().add_cue("ring", duration=9, **self._pick((near, {"trigger": "arrival"})))

    def add_behavior(self):
        kind = self._pick(list(_BEHAVIORS))
        settings = {"target": self._source("empty")} if kind == "attract" else {}
        if self._random.random() < 0.3:
            settings |= {"falloff": "sphere", "falloff_object": self._source("empty")}
        during = self._pick(("always", "always", "morph", "hold"))
        self._formation().add_behavior(kind, during=during, **settings)

    def remove_or_move_a_part(self):
        part, _ = self._number(self._formation())
        part.move(0) if self._random.random() < 0.3 else part.remove()

    def set_route(self):
        kind, settings = self._pick(
            (
                (None, dict),
                ("path", lambda: {"curve": self._source("curve"), "end": 30}),
                ("waypoints", lambda: {"points": [self._point() for _ in range(3)]}),
                ("destination", lambda: {"goal": self._point(), "speed": 9}),
                ("target", lambda: {"target": self._source("empty"), "speed": 9}),
                ("leader", lambda: {"leader": self._source("empty")}),
                ("leader", lambda: {"leader": self._formation().id_data}),
            )
        )
        self._formation().set_route(kind, **settings())

    def give_order(self):
        other = self._pick((self._source("empty"), self._formation().id_data))
        kind, settings = self._pick(
            (
                ("move", {"to": self._point(), "speed": 9}),
                ("face", {"toward": other, "speed": 9}),
                ("wheel", {"speed": 9}),
                ("about_face", {}),
                ("wait", {"duration": 5}),
                ("follow", {"target": other, "speed": 9}),
                ("engage", {"target": self._formation().id_data, "speed": 9, "duration": 9}),
                ("scatter", {"away_from": other, "speed": 9, "distance": 4}),
            )
        )
        self._formation().add_order(kind, self._pick((None, None, self._frame())), **settings)

    def mingle(self):
        """Slow orders to one place, which go on long after the scene's end."""
        x, y, _ = self._point(2)
        for at, formation in enumerate(formations()):
            formation.add_order("move", to=(x + at / 2, y + at / 2), speed=self._between(0.3, 2))

    def detach(self):
        formation = self._formation()
        if not formation.roles:
            formation.add_role("Few", count=2)
        way = self._pick(("straight", "turn", "follow"))
        cue = formation.add_cue("line", self._frame(), 9, roles="Few", way=way)
        cue.set_route(*self._pick(((None,), ("destination",))))

    def add_casualties(self):
        self._formation().add_casualties(
            self._frame(), self._between(0, 20), count=self._random.randint(1, 3)
        )

    def _timed(self):
        own = self._formation()
        routes = [own.route] if own.route else []
        return self._pick([*own.cues, *own.behaviors, *own.orders, *own.casualties, *routes])

    def follow_a_moment(self):
        scene = bpy.context.scene
        marker = scene.timeline_markers.get("Go") or scene.timeline_markers.new("Go")
        marker.frame = self._frame()
        other = self._timed()
        moment = self._pick((other.begins, other.ends, other.ends, scene.muster.marker("Go")))
        self._timed().set(start=moment + self._between(0, 9))

    def go_by_beats(self):
        music, own = bpy.context.scene.muster, self._formation()
        later = (
            self._random.randint(2, 5),
            self._between(90, 400),
            *self._pick(((), ("gradual",))),
        )
        music.set_tempo([(1, self._between(90, 400)), later], first=self._frame())
        start = self._pick((music.beat(self._between(1, 6)), self._timed().ends + music.beats(1)))
        self._pick(own.cues).set(start=start, duration=music.beats(self._random.randint(1, 3)))
        for behavior in own.behaviors[:1]:
            behavior.set(per_beat=True)

    def change_frame_rate(self):
        bpy.context.scene.muster.set_frame_rate(self._pick((24, 25, 29.97)))

    def add_part(self):
        cue = self._pick(self._formation().cues)
        more = self._pick(({}, {"delay": 3}, {"way": "turn"}, {"way": "follow"}, {"units": [0]}))
        part = cue.add_part(offset=self._point(9), **self._layout(), **more)
        self._pick((part.remove, part.behaviors.clear, partial(part.add_behavior, "rotate")))()

    def mirror_or_send_away(self):
        away = {"count": 3, "spare_place": self._point(9)}
        self._pick(self._formation().cues).set(
            **self._pick(({"mirror": True}, away, {"facing_angle": self._between(-3, 3)}))
        )

    def march_by_counts(self):
        formation = self._formation()
        bpy.context.scene.muster.set_venue(self._pick(("college", "stage", None)))
        formation.set_limits(self._pick(("marching", "marching", "none")))
        formation.add_cue("ring", self._frame()).step_off([0], self._between(0, 3))

    def play_to_an_audience(self):
        formation = self._formation().set(audience=self._source("object"))
        cue = self._pick(formation.cues)
        cue.set(**{self._pick(("face_audience", "perspective", "spread")): True})
        cue.add_behavior("project", text="A\nB", motion=self._pick(("scroll", "lines")))
        formation.add_pyro(self._frame(), count=1)

    def split(self):
        if len(formations()) < _MOST_FORMATIONS:
            data = bpy.data.curves.new("Title", "FONT")
            data.body, data.resolution_u = "Ab c", 1
            title = bpy.context.scene.muster.split(linked("Source text", data))
            self._pick((title.assemble, title.scatter))(self._frame(), 9)

    def retype(self):
        # The formation of its pieces is named after it.
        for text in (each for each in self._sources("text") if each.type == "FONT"):
            text.data.body = self._pick(("X", "Two words", "i j"))

    def loosen(self):
        self._formation().set(discipline=self._pick((1, 0.3)))

    def perch(self):
        self._pick(self._formation().cues).set(space=self._pick(("world", "formation")))

    def draw_lines(self):
        formation = self._formation().set(fit_units=self._random.random() < 0.3)
        formation.set_trails(self._pick((0, 3))).set_links(self._pick((0, 2, 50)))

    def emit(self):
        aim = self._pick((None, self._source("empty")))
        every, turn = self._pick((None, None, 7, 12.5)), self._pick((0, 0.4))
        self._formation().set_emitter(every, 20, self._pick((0, 2)), turn, aim)

    def add_falloff(self):
        tone = sound(self._folder / "tone.wav", (500, 0.3, 0.8, 0.5), seconds=1)
        behavior = self._formation().add_behavior(self._pick(("tint", "rotate", "wave")))
        behavior.add_falloff("sound", sound=tone, bands=self._pick((1, 3)))
        behavior.add_falloff("box", self._pick(("max", "min")), object=self._source("empty"))

    def retime(self):
        if self._random.random() < 0.5:
            self._formation().scale_timing(self._between(0.5, 1.6))
        else:
            self._formation().shift_timing(self._between(-5, 9), self._pick((None, self._frame())))

    def pick_who(self):
        formation = self._formation()
        formation.add_selection("Some", range(0, formation.count, 2))
        who = self._pick(({"selection": "Some"}, {"inside": self._source("mesh")}))
        if self._random.random() < 0.5:
            formation.add_cue("line", self._frame(), 9, **who)
        else:
            formation.add_casualties(self._frame(), 9, share=0.5, **who)

    def sign_off(self):
        own = self._formation()
        freeze = partial(own.freeze, self._frame())
        self._pick((own.approve, own.approve, freeze, freeze, own.clear_approval, own.unfreeze))()

    def change_roster(self):
        own, respace = self._formation(), self._random.random() < 0.3
        name, unit = f"N{self._random.randint(0, 99)}", self._random.randint(0, own.count)
        self._pick(
            (
                partial(own.remove_units, unit, respace),
                partial(own.add_units, name, respace),
                partial(own.rename_unit, unit, name),
            )
        )()

    def add_via(self):
        at = self._pick((None, self._between(0.1, 0.9)))
        self._pick(self._formation().cues).add_via([0, 1], self._point(), at)

    def pick_section(self):
        own = self._formation()
        own.add_selection("Art", [0], cue=self._pick(own.cues))
        falloff = self._pick(({"falloff_selection": "Art"}, {"falloff_letters": "1-2"}))
        own.add_behavior(self._pick(("tint", "wave")), **falloff)

    def steer(self):
        self._formation().set_steering(self._random.random() < 0.5)

    def set_world(self):
        formation = self._formation()
        if self._random.random() < 0.5:
            formation.set(ground=self._pick((None, self._source("mesh"))))
        else:
            rocks = bpy.data.collections.get("Rocks") or collection("Rocks")
            if (rock := self._source("mesh")).name not in rocks.objects:
                rocks.objects.link(rock)
            formation.set(obstacles=self._pick((None, rocks, rock)))

    def set_limits(self):
        limits = self._pick(("outdoor_drones", "indoor_drones", "none"))
        self._formation().set_limits(limits, max_duration=self._pick((0, 1)))

    def edit(self):
        part, name = self._number(self._formation())
        part.set(**{name: self._between(0.1, 1)})

    def edit_formation(self):
        choices = {"facing": "travel", "seed": 3, "vary_scale": 0.4, "time_origin": self._frame()}
        self._formation().set(**dict([self._pick(list(choices.items()))]))

    def give_a_body(self):
        choices = {"unit_length": 0.9, "turn_radius": 2, "unit_acceleration": self._between(2, 30)}
        self._formation().set(**dict([self._pick(list(choices.items()))]))

    def board(self):
        formation, deck = self._formation(), self._source("mesh")
        formation.id_data.parent = None if formation.id_data.parent else deck
        formation.set(ground=deck)

    def key_setting(self):
        part, name = self._number(self._formation())
        part.key(self._frame(), **{name: self._between(0.1, 1)})

    def drive_setting(self):
        part, name = self._number(self._formation())
        driver = part.id_data.driver_add(part.data_path(name)).driver
        driver.expression = "0.5 + 0.4 * sin(frame / 5)"
        if self._random.random() < 0.5 and not driver.variables:
            target = driver.variables.new().targets[0]
            target.id, target.data_path = self._source("empty"), "location.x"
            driver.expression = "0.5 + 0.4 * sin(var)"

    def _mover(self):
        return self._pick((self._any_source, lambda: self._formation().id_data))()

    def move_object(self):
        setattr(self._mover(), self._pick(("location", "rotation_euler")), self._point(3))

    def key_object(self):
        keys = [(self._frame(), self._point()) for _ in range(2)]
        key(self._mover(), "location", *keys, linear=self._random.random() < 0.5)

    def drive_object(self):
        self._mover().driver_add("location", 1).driver.expression = "3 * sin(frame / 9)"

    def parent(self):
        self._formation().id_data.parent = self._pick((None, self._any_source()))

    def constrain(self):
        obj = self._formation().id_data
        if not obj.constraints:
            obj.constraints.new("COPY_LOCATION").target = self._source("empty")
        obj.constraints[0].influence = self._random.random()

    def reshape(self):
        self._source("mesh").data.vertices[0].co.z -= 0.3
        self._source("curve").data.splines[0].use_cyclic_u ^= True

    def apply_preset(self):
        path = str(self._folder / "preset.json")
        self._formation().save_preset(path, behaviors_only=self._random.random() < 0.3)
        self._formation().apply_preset(path)

    def bake(self):
        ends = self._pick(((), (), (self._frame(), self._frame())))
        options = self._pick(({}, {}, {"overwrite": True}, {"tolerance": 0.1}, {"step": 3}))
        self._formation().bake(
            *ends, mode=self._pick(("keyframes", "keyframes", "cache")), **options
        )

    def edit_bake(self):
        """By hand: a key is added, moved or deleted, or a unit is moved."""
        unit = self._pick(self._formation().bake())
        curves = [each for each in curves_of(unit) if len(each.keyframe_points) > 1]
        how = self._pick(("add", "move", "delete") if curves else ("add", "place"))
        if how == "add":
            key(
                unit,
                "delta_location" if unit.muster.adoption.active else "location",
                (self._frame(), self._point()),
                linear=False,
            )
        elif how == "place":
            unit.location = self._point()
        elif how == "move":
            (curve := self._pick(curves)).keyframe_points[-1].co += Vector(self._point(0.4)[:2])
            curve.update()
        else:
            (points := self._pick(curves).keyframe_points).remove(points[-1])
        unit.update_tag()

    def edit_model(self):
        model = self._source("mesh")
        (model.modifiers.get("Smooth") or model.modifiers.new("Smooth", "SUBSURF")).levels ^= 1

    def instance(self):
        kit = bpy.data.collections.get("Kit") or collection("Kit")
        if (obj := self._formation().id_data).name not in kit.objects:
            kit.objects.link(obj)
        linked(
            "Copy", instance_type="COLLECTION", instance_collection=kit, location=self._point(20)
        )

    def export(self):
        formation, name = self._formation(), self._pick(("show.zip", "show.skyc", "sheet.csv"))
        write = formation.export_sheet if name == "sheet.csv" else formation.export_trajectories
        write(self._folder / name, **({} if name == "sheet.csv" else {"force": True}))

    def clear_bake(self):
        self._formation().clear_bake()

    def check(self):
        self._formation().check(min_distance=0.3)

    def duplicate(self):
        if len(formations()) < _MOST_FORMATIONS:
            original = self._formation().id_data
            bpy.context.scene.collection.objects.link(original.copy())

    def delete_source(self):
        if sources := self._sources():
            bpy.data.objects.remove(self._pick(sources))

    def delete_formation(self):
        bpy.data.objects.remove(self._formation().id_data)

    def change_rate(self):
        render = bpy.context.scene.render
        render.fps, render.fps_base = self._pick(((24, 1), (30, 1.001), (60, 1), (12, 1)))

    def change_range(self):
        scene = bpy.context.scene
        scene.frame_start, scene.frame_end = self._random.randint(0, 12), self._frame() + 15

    def change_frame(self):
        go(self._frame() + self._pick((0, 0, 0.25)))

    def save_and_reopen(self):
        bpy.ops.wm.open_mainfile(filepath=save(self._folder))

    def save_half_solved(self):
        """With only as much solved as one frame needs, in another folder."""
        cache = muster("core.base.cache")
        cache.SOLUTIONS.clear()
        muster("host.live.runtime").distrust()
        go(self._random.randint(-3, 300))
        (folder := self._folder / str(self._random.randint(0, 2))).mkdir(exist_ok=True)
        bpy.ops.wm.open_mainfile(filepath=save(folder))
