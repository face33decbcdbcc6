"""Random scenes of orders, detachments, casualties and terrain, and the rules that each follows."""

import random
from dataclasses import dataclass, field

import motion_rules as rules
import numpy as np
from building import (
    block,
    body,
    casualties,
    cue,
    keyed,
    order,
    overpass,
    peer,
    pillar,
    points3,
    ramp,
    role,
    route,
    sample,
    snapshot,
    steering,
    terrain,
    together,
    with_foes,
)
from measures import same_places, ups
from motion_rules import Post, Wall

from muster.core.model.sources import joined
from muster.core.motion.player import Player

_LAYOUTS = (
    "grid",
    "grid",
    "grid",
    "column",
    "wedge",
    "hex_grid",
    "line",
    "circle",
    "diamond",
    "box",
)
_GROUNDS = ("open", "hills", "trees", "gate", "over", "under", "gorge", "cliff")


@dataclass
class Battle:
    """What is to be crossed lies along y = 0. Each of `armies` is a pair of cues and settings."""

    fps: float
    speed: float
    armies: list = field(default_factory=list)
    world: dict = field(default_factory=dict)
    # What nobody may be in, and the height that a unit of the first army has at some x and y.
    obstacles: list = field(default_factory=list)
    height: object = None
    # For those that name each other.
    peers: tuple = field(default_factory=lambda: (peer(), peer()))
    # Where the first army's last move ends, if that is known.
    goal: object = None
    traits: list = field(default_factory=list)

    def players(self, **more):
        for (cues, own), each in zip(self.armies, self.peers, strict=False):
            each.snapshot = snapshot(*cues, fps=self.fps, uid=id(each), **own, **self.world, **more)
        snapshots = [each.snapshot for each in self.peers[: len(self.armies)]]
        return (
            with_foes(*snapshots) if "melee" in self.traits else together(*map(Player, snapshots))
        )


def _ground(dice, battle, unit):
    """Gives how far along Y it reaches to each side. It has room for a `unit`'s settings."""
    kind, high = dice.choice(_GROUNDS), dice.uniform(2.6, 5)
    half = 2 * unit["unit_radius"] + dice.uniform(0.8, 3.5)
    gap = 1.1 + 2 * unit["unit_radius"] + unit.get("unit_length", 0)
    x, flat, reach = dice.uniform(-3, 3), terrain(lambda x, _: 0 * x, 150, 2), 1
    battle.traits.append(kind)
    if kind == "hills":
        battle.world["ground"] = terrain(
            lambda x, y: high / 2 * np.sin(x / 9) * np.cos(y / 12), 150, 100
        )
    elif kind == "trees":
        for _ in range(dice.randint(1, 10)):
            tree = Post(dice.uniform(-8, 8), dice.uniform(-4, 4), dice.uniform(0.15, 0.7))
            if all(
                other.room(np.array(tree[:2])) > tree.radius + gap for other in battle.obstacles
            ):
                battle.obstacles.append(tree)
        battle.world["obstacles"], reach = [pillar(t.radius, t[:2]) for t in battle.obstacles], 5
    elif kind == "gate":
        battle.obstacles = [Wall((a, -0.4), (b, 0.4)) for a, b in ((-90, x - half), (x + half, 90))]
        battle.world["obstacles"] = [block(*wall) for wall in battle.obstacles]
    elif kind == "over":
        # Walls leave only the way over the deck.
        deck, reach = overpass(half, high, x, span=3, run=3 * high), 3 + 3 * high
        battle.obstacles = [Wall((a, -0.4), (b, 0.4)) for a, b in ((-90, x - half), (x + half, 90))]
        walls = [block((-90, -0.4, 0), (90, 0.4, high - 0.4))]
        battle.world = {
            "ground": joined(flat, deck),
            "obstacles": walls + [deck] * dice.randint(0, 1),
        }
        battle.height = lambda px, y: np.where(
            abs(px - x) < half, np.interp(abs(y), (3, reach), (high, 0)), 0
        )
    elif kind == "under":
        deck = ramp((-90, -half), (90, half), (high, high))
        piers = [Post(at + x, 0, 0.6) for at in (-21, -7, 7, 21)]
        battle.obstacles, reach = piers, half
        battle.world = {
            "ground": joined(flat, deck),
            "obstacles": [pillar(0.6, p[:2]) for p in piers] + [deck] * dice.randint(0, 1),
        }
        battle.height = lambda x, _: 0 * x
    elif kind == "gorge":
        reach = dice.uniform(2, 6)
        banks = [block((-150, a, -9), (150, b, 0)) for a, b in ((-150, -reach), (reach, 150))]
        deck = ramp((x - half, -reach - 1), (x + half, reach + 1), (0.02, 0.02))
        battle.world["ground"] = joined(*banks, block((-150, -150, -10), (150, 150, -high)), deck)
        battle.obstacles = [
            Wall((a, -reach), (b, reach)) for a, b in ((-150, x - half), (x + half, 150))
        ]
        battle.height = lambda x, _: 0 * x
    elif kind == "cliff":
        reach = 3 * high
        slope = ramp((x - half, 0), (x + half, reach), (high, 0), 9)
        battle.world["ground"] = joined(flat, block((-150, -150, -1), (150, 0, high)), slope)
        battle.obstacles = [
            Wall((a, -0.01), (b, 0)) for a, b in ((-150, x - half), (x + half, 150))
        ]
        battle.height = lambda px, y: np.where(
            abs(px - x) < half, np.interp(y, (0, reach), (high, 0)), high * (y < 0)
        )
    return reach


def _army(dice, battle):
    count, layout = dice.choice((1, 4, *range(9, 60, 3))), dice.choice(_LAYOUTS)
    unit, spacing, kind = body(dice)
    count = min(count, dice.randint(4, 14)) if "unit_length" in unit else count
    count = min(count, dice.randint(6, 16)) if layout in ("line", "column", "box") else count
    settings = {"facing": dice.choice(("formation", "travel"))} | unit
    if dice.random() < 0.2:
        settings["steering"] = steering(max_speed=3 * battle.speed)
        battle.traits.append("steering")
    battle.traits.append(f"{count} {kind} {layout}")
    cues = [cue(layout, count=count, spacing=spacing)]
    return (
        cues,
        settings,
        count,
        spacing,
        np.abs(sample(Player(snapshot(*cues)), 0).positions).max() * 1.4
        + 1
        + unit.get("unit_length", 0)
        + unit.get("turn_radius", 0),
    )


def _drill(dice, battle, near, unit):
    """An order that stays near a point."""
    kind, speed = (
        dice.choice(("move", "sidestep", "face", "wheel", "about_face", "wait")),
        battle.speed,
    )
    kind = "wait" if kind == "sidestep" and unit.get("turn_radius") else kind
    point = (*(near + np.array([dice.uniform(-5, 5), dice.uniform(-2, 2)])), 0)
    battle.traits.append(kind)
    return {
        "move": order("move", to=point, speed=speed),
        "sidestep": order("move", to=point, speed=speed, keep_facing=True),
        "face": order(
            "face", toward=(dice.uniform(-90, 90), dice.uniform(-90, 90), 0), speed=speed
        ),
        "wheel": order("wheel", angle=dice.uniform(-1.6, 1.6), speed=speed),
        "about_face": order("about_face"),
        "wait": order("wait", duration=dice.uniform(0, 2) * battle.fps),
    }[kind]


def _act(dice, battle, plot, settings, orders, count):
    """Individuals, a melee in place of a chase, a rout, and a rally."""
    fps, speed = battle.fps, battle.speed
    if dice.random() < 0.3:
        slack = dice.uniform(0, 0.9)
        settings["discipline"] = dice.choice((slack, keyed((3 * fps, 1), (4 * fps, slack))))
        battle.traits.append("loose")
    if any(own.get("turn_radius") for own in (settings, *(own for _, own in battle.armies))):
        return
    enemy = {"away_from": (dice.uniform(-30, 30), 99, 0)}
    if plot == "charge" and dice.random() < 0.8:
        battle.traits.append("melee")
        start, own = orders[-1].settings, battle.armies[0][1]
        how = {
            "speed": speed,
            "distance": dice.uniform(0.8, 2),
            "duration": dice.uniform(6, 14) * fps,
        }
        orders[-1] = order(
            "engage", start.start if start.use_start else None, target=battle.peers[1], **how
        )
        own["orders"] = (order("engage", target=battle.peers[0], **how),)[: dice.random() < 0.7]
        enemy = {"away_from_object": battle.peers[1]}
        if count > 8 and "casualties" not in settings:
            fights = {"count": dice.randint(1, count // 5), "during": "engaged"}
            settings["casualties"] = (casualties(0, 40 * fps, **fights),)
    elif plot == "charge" or dice.random() < 0.75:
        return
    if plot != "charge" or dice.random() < 0.5:
        orders.append(order("scatter", speed=speed, distance=dice.uniform(8, 25), **enemy))
        battle.traits.append("rout")
        battle.goal = None
    if dice.random() < 0.6:
        orders.append(order("wait", duration=fps))
        battle.traits.append("rally")


def random_battle(seed):
    dice = random.Random(seed)
    battle = Battle(fps := dice.choice((24, 24, 25, 30, 12, 29.97)), dice.uniform(1.5, 3.5))
    cues, settings, count, spacing, reach = _army(dice, battle)
    depth = _ground(dice, battle, settings)
    far = depth + 3 * reach + 6
    start, goal = np.array([dice.uniform(-6, 6), far]), np.array([dice.uniform(-6, 6), -far])
    orders = [_drill(dice, battle, start, settings) for _ in range(dice.randint(0, 2))]
    early = dice.uniform(0.3, 4) * fps if orders and dice.random() < 0.5 else None
    plot, crossing = dice.choice(("march", "march", "detach", "detach", "charge")), len(orders)
    if plot == "charge":
        others, own, *_ = _army(dice, battle)
        charge = order(
            "follow",
            dice.uniform(0, 5) * fps,
            target=battle.peers[0],
            speed=dice.uniform(0.5, 1) * battle.speed,
        )
        battle.armies.append((others, own | {"at": (goal[0], goal[1] - 6), "orders": (charge,)}))
        orders.append(
            order(
                "follow",
                early,
                target=battle.peers[1],
                speed=battle.speed,
                distance=dice.uniform(0, 3),
            )
        )
    else:
        orders += [
            order("move", early, to=(*goal, 0), speed=battle.speed),
            order("wait", duration=fps),
        ]
        battle.goal = None if (last := dice.random() < 0.5) else goal
        orders += [_drill(dice, battle, goal, settings)] * last
    if plot == "detach" and count > 8 and not settings.get("turn_radius"):
        settings["roles"] = (
            role("Horse", count=count // 3, place=dice.choice(("front", "rear", "flanks"))),
        )
        away = (
            *(start + np.array([dice.choice((-1, 1)) * (4 * reach + 9), dice.uniform(0, 6)])),
            0,
        )
        way = dice.choice(
            (
                route("destination", goal=away, speed=battle.speed, with_cue=True),
                route(
                    "waypoints",
                    points=points3([(*start, 0), away]),
                    speed=battle.speed,
                    with_cue=True,
                ),
            )
        )
        cues.append(
            cue(
                "grid",
                dice.uniform(0, 2) * fps,
                roles="Horse",
                spacing=spacing,
                route=way,
                speed=0.4 * battle.speed,
            )
        )
        battle.goal = None
        if not battle.obstacles:
            cues.append(cue("grid", trigger="arrival", spacing=spacing, speed=battle.speed))
    elif plot == "march" and dice.random() < 0.6:
        way = dice.choice(("straight", "turn", "follow"))
        turn = (0, 0, dice.uniform(-2, 2) * (way == "turn"))
        how = {"way": way, "rotation": turn, "speed": battle.speed, "spacing": spacing}
        cues.append(
            cue(
                dice.choice(("grid", "wedge", "circle")), trigger="order_end", order=crossing, **how
            )
        )
        battle.traits.append(way)
        battle.goal = None
    if count > 8 and dice.random() < 0.5:
        lots = [
            (dice.uniform(0, 25) * fps, dice.uniform(0.5, 4) * fps)
            for _ in range(dice.randint(1, 2))
        ]
        closes = dice.random() < 0.8
        settings["casualties"] = tuple(
            casualties(*lot, count=dice.randint(1, count // 5), close_ranks=closes) for lot in lots
        )
        battle.traits.append("casualties")
    _act(random.Random(f"acting {seed}"), battle, plot, settings, orders, count)
    battle.traits += [plot, "early" * bool(early)]
    turn = dice.choice(("rigid", "rigid", "snake"))
    battle.armies.insert(
        0,
        (
            cues,
            settings | {"at": start, "orders": tuple(orders), "route": route("orders", turn=turn)},
        ),
    )
    return battle


def _end(players, fps):
    ends = [course.rests_from for p in players for course in p.plan.all_courses()]
    ends += [p.plan.timeline.cues[-1].end for p in players]
    ends += [
        lot.settings.start + lot.settings.duration + 4 * fps
        for p in players
        for lot in p.snapshot.casualties
    ]
    for fray in filter(None, (p.plan.fray for p in players)):
        ends.append(fray.start + len(fray.steps_to(4000)) * fray.stride)
    return max(ends) + 8 * fps * any(p.snapshot.is_loose for p in players)


def broken_rules(battle):
    """What is wrong with a battle, in words. Also gives its samples."""
    players, fps, faults = battle.players(), battle.fps, []

    def judge(name, values, most):
        if not (worst := np.max(values, initial=0)) <= most:
            at = np.unravel_index(np.argmax(values), np.shape(values))
            faults.append(f"{name} {worst:.3f} > {most:.3f} at {[int(each) for each in at]}")

    if (end := _end(players, fps)) > 300 * fps:
        return ["it never ends"], []
    frames = np.arange(0, end + 12 * fps)
    samples = [sample(player, frames) for player in players]
    plans = [
        np.array([p.targets.at(frame).poses.positions for frame in frames[-2:]]) for p in players
    ]
    places, planned = np.concatenate([s.positions for s in samples], 1), np.concatenate(plans, 1)
    fallen, rotations = (
        np.concatenate([getattr(s, name) for s in samples], 1) for name in ("fallen", "rotations")
    )
    radii = [np.full(p.count, p.snapshot.settings.unit_radius) for p in players]
    gap, at = rules.least_gap(places, needs=np.concatenate(radii))
    judge(f"overlap on frame {at}", 1 - gap, 1e-3)
    for own, played, player in zip(radii, samples, players, strict=True):
        judge("in an obstacle", own[0] - rules.least_room(played.positions, battle.obstacles), 2e-3)
        settings = player.snapshot.settings
        has_front = (
            player.snapshot.models.gaits or settings.unit_length
        ) and "sidestep" not in battle.traits
        is_up = ~np.roll(played.fallen, -int(fps), 0)
        for name, values, most in rules.broken_as_bodies(
            played, fps, battle.speed, has_front, True, settings.turn_radius
        ):
            judge(name, values * is_up[-len(values) :], most)
    for fault in rules.broken_as_capsules(players, samples, radii, battle.obstacles):
        judge(*fault)
    if battle.height:
        judge("off its surface", abs(places[..., 2] - battle.height(*places.T[:2]).T), 0.45)
    judge(
        "speed",
        rules.speeds(places, fps),
        3 * battle.speed * (1.2 if "ground" in battle.world else 1),
    )
    judge("jolt", rules.accelerations(places[..., :2], fps) / fps, 1.5 * battle.speed + 20 / fps)
    judge("jitter", rules.speeds(places[-int(2 * fps) :], fps), 1e-6)
    judge("the fallen move", rules.speeds(places, fps) * fallen[:-1], 1e-4)
    judge(
        "turn rate",
        rules.turn_rates(rotations, fps) * ~np.roll(fallen, -int(fps), 0)[1:] * ~fallen[-1],
        8.08,
    )
    # The fallen lie along the ground, which is nowhere steeper than 30 degrees.
    lies = (np.roll(fallen, -int(fps), 0) | fallen) & ("ground" in battle.world)
    judge("rolled over", -ups(rotations)[..., 2] - 0.5 * lies, 0)
    lots = sum(lot.settings.count for lot in players[0].snapshot.casualties)
    is_sure = all(lot.settings.during == "always" for lot in players[0].snapshot.casualties)
    judge("casualties", [fallen[-1].sum() - lots, (lots - fallen[-1].sum()) * is_sure], 0)
    if (
        len(players) == 1
        and rules.least_gap(planned[-2:])[0]
        > 1.8 * players[0].plan.bodies.largest_radius + players[0].snapshot.settings.unit_length
        and not lots
    ):
        judge(
            "not in place",
            not same_places(places[-1] * (1, 1, 0), planned[-1] * (1, 1, 0), 1e-4),
            0,
        )
    if battle.goal is not None and not lots:
        judge(
            "not at its goal",
            np.linalg.norm(players[0].plan.course.anchor(end).position[:2] - battle.goal),
            1e-6,
        )
    if len(players) == 2 and not lots and not {"rout", "rally"} & set(battle.traits):
        a, b = (each.positions[-1, :, :2] for each in samples)
        judge(
            "not met",
            np.linalg.norm(a[:, None] - b, axis=2).min(),
            7 + max(p.snapshot.settings.unit_length for p in players),
        )
    return faults, samples
