"""Random ordinary marches, and the eight rules of motion that each must follow."""

import random
from dataclasses import dataclass, field

import motion_rules as rules
import numpy as np
from building import block, body, cue, curve, pillar, role, route, sample, show, steering, together
from measures import same_places
from motion_rules import Post, Wall

from muster.core.model.snapshot import Models

_LAYOUTS = (
    *("grid", "grid", "column", "wedge", "hex_grid", "line", "ring", "circle"),
    *("v_shape", "echelon", "diamond", "box", "phyllotaxis", "star", "spiral", "poisson"),
)
_TURN_SPEED = 8


@dataclass
class March:
    """Each of `formations` is a pair of cues and settings."""

    fps: float
    speed: float
    seconds: float = 0.0
    formations: list = field(default_factory=list)
    obstacles: list = field(default_factory=list)
    # The way that each route ends.
    headings: list = field(default_factory=list)
    traits: list = field(default_factory=list)
    # Whether all its routes were given speeds, and cruise.
    has_momentum: bool = True

    def players(self, in_the_open=False):
        meshes = [
            pillar(each.radius, each[:2]) if isinstance(each, Post) else block(*each)
            for each in self.obstacles
        ]
        # In the open only their places count.
        free = {"keep_apart": "off", "own_acceleration": True, "models": Models()}
        free |= {"facing": "formation", "own_facing": True}
        more = free if in_the_open else {"keep_apart": "on", "obstacles": meshes}
        return together(*(show(*cues, fps=self.fps, **own | more) for cues, own in self.formations))


def _reach(cues, **settings):
    """How far from the anchor any slot is."""
    player = show(*cues, **settings)
    return np.linalg.norm(sample(player, [-1, 1e5]).positions, axis=2).max()


def _formation(dice, march, seconds):
    count, (settings, spacing, kind) = dice.choice((1, 4, 9, *range(10, 70, 3))), body(dice)
    is_long = "unit_length" in settings
    count = min(count, dice.randint(4, 16)) if is_long else count
    layouts = dice.choices(_LAYOUTS, k=2)
    if {"line", "ring", "v_shape", "echelon", "star", "column", "box"} & {*layouts}:
        count = min(count, dice.randint(8, 24))
    cues = [cue(layouts[0], count=count, spacing=spacing)]
    if count > 3 and dice.random() < 0.3 and not is_long:
        place = dice.choice(("front", "rear", "center", "flanks"))
        settings["roles"] = (role("Few", count=3, place=place, unit_radius=dice.choice((0, 0.4))),)
    if dice.random() < 0.5:
        duration, start = dice.uniform(5, 9), dice.uniform(0, max(seconds - 8, 1))
        stagger = dice.choice((0, dice.uniform(0.1, 0.5))) * duration
        how = {
            "assignment": dice.choice(("optimal", "optimal", "ranks", "index")),
            "stagger_order": dice.choice(("x", "y", "center", "random")),
        }
        start, duration, how["stagger"] = (each * march.fps for each in (start, duration, stagger))
        if is_long or dice.random() < 0.5:
            how["speed"] = march.speed * dice.uniform(0.25, 0.45)
        if settings.get("turn_radius"):
            # It needs a long straight way to change lanes on, or else to stand.
            how = {"trigger": "arrival", "speed": march.speed}
        cues.append(cue(layouts[1], start, duration, spacing=spacing, **how))
        march.traits.append("morph")
    if dice.random() < 0.6:
        settings["facing"] = "travel"
    if dice.random() < 0.25:
        settings["steering"] = steering(max_speed=2.5 * march.speed + 1)
        march.traits.append("steering")
    march.traits += [f"{count} {kind} {layouts[: len(cues)]}"]
    return cues, settings


def _way(dice, first_leg, size):
    """Waypoints that set off along -Y, with up to two bends."""
    points, angle = [np.zeros(2), np.array([0, -first_leg])], 0.0
    for _ in range(dice.choice((0, 1, 1, 2))):
        angle += dice.choice((-1, 1)) * dice.uniform(0.3, np.pi / 2)
        angle = float(np.clip(angle, -np.pi / 2, np.pi / 2))
        points.append(
            points[-1] + size * dice.uniform(12, 20) * np.array([np.sin(angle), -np.cos(angle)])
        )
    return np.c_[points, np.zeros(len(points))]


def _route(dice, march, points):
    length = np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    kind = dice.choice(("waypoints", "path", "destination")[: 2 + (len(points) == 2)])
    own = {
        "waypoints": {"points": points, "speed": march.speed, "rounding": dice.choice((0, 3, 6))},
        "path": {"curve": curve(points), "end": march.fps * length / march.speed},
        "destination": {"goal": tuple(points[-1]), "speed": march.speed},
    }[kind]
    turn = dice.choice(("rigid", "snake"))
    march.traits += [kind, turn, f"{len(points) - 2} bends"]
    march.headings.append(points[-1] - points[-2])
    march.seconds = max(march.seconds, length / march.speed)
    easing = dice.choice(("auto",) * 6 + ("linear", "smooth"))
    march.has_momentum &= easing == "auto" and kind != "path"
    march.traits += [easing] * (easing != "auto")
    return route(kind, start=0, turn=turn, easing=easing, **own)


def _trees(dice, y, width, gap):
    trees = []
    for _ in range(dice.randint(1, 14)):
        tree = Post(dice.uniform(-width, width), y + dice.uniform(-4, 4), dice.uniform(0.15, 0.8))
        if all(other.room(np.array(tree[:2])) > tree.radius + gap for other in trees):
            trees.append(tree)
    return trees


def random_march(seed):
    dice = random.Random(seed)
    march = March(dice.choice((24, 24, 25, 30, 60, 12, 29.97)), dice.uniform(1, 3))
    cues, settings = _formation(dice, march, 14)
    radius, length = settings["unit_radius"], settings.get("unit_length", 0)
    reach = _reach(cues, roles=settings.get("roles", ())) + length + settings.get("turn_radius", 0)
    meets = dice.choice(("nothing", "trees", "trees", "gate", "gate", "army", "army"))
    middle = 2 * reach + 10 if meets == "gate" else reach + 7
    points = _way(dice, 2 * middle, 1 + length / 2)
    march.formations.append((cues, settings | {"route": _route(dice, march, points)}))
    march.traits.append(meets)
    if meets == "trees":
        march.obstacles = _trees(dice, -middle, reach + 1, 0.9 + 2 * radius + length)
    elif meets == "gate":
        x, half, depth = (
            dice.uniform(-1, 1),
            2 * radius + dice.uniform(0.3, 2),
            dice.uniform(0.05, 0.8),
        )
        ys = (-middle - depth, -middle + depth)
        march.obstacles = [
            Wall((a, ys[0]), (b, ys[1])) for a, b in ((-60, x - half), (x + half, 60))
        ]
    elif meets == "army":
        others, own = _formation(dice, march, 14)
        angle = dice.choice((np.pi, np.pi / 2, dice.uniform(1.5, np.pi)))
        both = reach + _reach(others, roles=own.get("roles", ())) + own.get("unit_length", 0)
        along = np.array([np.sin(angle), -np.cos(angle), 0]) * (both + 3)
        way = np.array([(0, -middle, 0) - along, (0, -middle, 0) + 2.5 * along])
        own |= {"at": way[0], "route": _route(dice, march, way), "priority": dice.choice((0, 0, 1))}
        march.formations.append((others, own))
    return march


def _played(players, march):
    ends = [
        *(p.plan.course.arrival for p in players),
        *(p.plan.timeline.cues[-1].end for p in players),
    ]
    frames = np.arange(0, max(ends) + 12 * march.fps)
    return [sample(player, frames) for player in players]


def _radii(player):
    radii = np.full(player.count, own := player.snapshot.settings.unit_radius)
    for few in player.snapshot.roles:
        radii[:3] = few.settings.unit_radius or own
    return radii


def _judge_bodies(march, players, samples, judge):
    is_paced = np.full(len(samples[0].frames), march.has_momentum)
    for morph in (each for player in players for each in player.plan.timeline.cues[1:]):
        frames = samples[0].frames
        is_paced &= morph.spec.is_paced | (frames < morph.start - 2) | (frames > morph.end + 2)
    for player, played in zip(players, samples, strict=True):
        own = player.snapshot.settings
        has_front = player.snapshot.models.gaits or own.unit_length
        # A start or a halt at once, or a kink, leaves no time to turn.
        has_front = has_front and not {"linear", "smooth"} & {*march.traits}
        for name, values, most in rules.broken_as_bodies(
            played, march.fps, march.speed, has_front, is_paced, own.turn_radius
        ):
            judge(f"{name} on frame {values.max(1).argmax()}", values.max(), most)
    for fault in rules.broken_as_capsules(
        players, samples, list(map(_radii, players)), march.obstacles
    ):
        judge(*fault)


def broken_rules(march):
    """What is wrong with a march, in words. Also gives its samples."""
    players, fps = march.players(), march.fps
    samples, free = _played(players, march), _played(march.players(in_the_open=True), march)
    places, open_places = (
        np.concatenate([s.positions for s in each], 1) for each in (samples, free)
    )
    radii, faults = np.concatenate(list(map(_radii, players))), []

    def judge(name, value, most):
        if not value <= most:
            faults.append(f"{name} {value:.3f} > {most:.3f}")

    # Two formations may end in one place.
    spans = np.maximum(radii, max(p.snapshot.settings.unit_length for p in players) / 2)
    ends_clear = rules.least_gap(open_places[-2:], needs=spans)[0] > 1
    gap, at = rules.least_gap(places, needs=radii)
    judge(f"overlap on frame {at}", 1 - gap, 1e-3)
    for radius in np.unique(radii):
        judge(
            "in an obstacle",
            radius - rules.least_room(places[:, radii == radius], march.obstacles),
            2e-3,
        )
    _judge_bodies(march, players, samples, judge)
    allowed = max(3 * march.speed, 1.5 * rules.speeds(open_places, fps).max())
    judge("speed", rules.speeds(places, fps).max(), allowed)
    jolt = rules.accelerations(open_places, fps).max() / fps
    judge("jolt", rules.accelerations(places, fps).max() / fps, 1.5 * jolt + march.speed + 20 / fps)
    judge("jitter", rules.speeds(places[-int(2 * fps) :], fps).max(), 1e-6)
    for player, played, planned, heading in zip(
        players, samples, free, march.headings, strict=True
    ):
        judge("rolled over", not rules.is_upright(played.rotations), 0)
        if player.snapshot.aims:
            judge("turn rate", rules.turn_rates(played.rotations, fps).max(), 1.01 * _TURN_SPEED)
            if (
                player.plan.timeline.cues[-1].end < player.plan.course.arrival - 2 * fps
                and ends_clear
            ):
                judge("faces away", rules.angles_from(played.rotations[-1], heading).max(), 100)
        if ends_clear and player.snapshot.route.kind.name != "destination":
            ends = (played.positions[-1], planned.positions[-1])
            judge("not in place", not same_places(*ends, 1e-4), 0)
    return faults, samples
