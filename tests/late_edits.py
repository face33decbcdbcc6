"""A random scene, a random edit late in it, and the frames that this may change."""

import random
from dataclasses import replace

import numpy as np
from battles import random_battle
from building import behavior, casualties, cue, order, peer, role, route, sample, snapshot, together
from marches import random_march

from muster.core.base.cache import SHAPES, SOLUTIONS
from muster.core.model.limits import LIMIT_SETS, Limits
from muster.core.model.peers import Peer
from muster.core.motion.player import Player
from muster.core.schema.values import Values

ARRAYS = ("positions", "rotations", "scales", "colors", "visible", "fallen")
_FLAT = ("grid", "ring", "wedge", "line", "hex_grid", "diamond", "circle", "star")


def random_drill(dice):
    fps, count, at = dice.choice((24, 30, 29.97)), dice.randint(8, 48), 0.0
    cues = [cue("grid", count=count, spacing=1.2)]
    for _ in range(dice.randint(2, 5)):
        start, frames = at + dice.choice((0, dice.uniform(0, 6))) * fps, dice.uniform(3, 9) * fps
        how = dice.choice(({}, {"assignment": "index"}, {"stagger": frames / 4}, {"way": "follow"}))
        how |= dice.choice(
            ({}, {}, {"facing": "travel"}, {"count": count - 3}, {"facing": "outward"})
        )
        cues.append(cue(dice.choice(_FLAT), start, frames, spacing=1.2, easing="linear", **how))
        at = start + frames
    limits = Limits(**LIMIT_SETS["marching"]) if dice.random() < 0.7 else Limits()
    return [snapshot(*cues, fps=fps, limits=limits, roles=(role("Horse", count=count // 3),))]


def random_fleets(dice):
    fps, fleets = dice.choice((24, 25, 30)), []
    for x in (0, dice.uniform(30, 150))[: dice.choice((1, 1, 2))]:
        count, at = dice.randint(8, 36), 12 * fps
        cues = [cue("grid", count=count, spacing=3.3)]
        cues.append(cue("grid", 0, at, reuse="previous", phase="takeoff", offset=(0, 0, 9)))
        for _ in range(dice.randint(2, 3)):
            frames, place = (
                dice.uniform(12, 30) * fps,
                (dice.uniform(-20, 20), 0, dice.uniform(30, 50)),
            )
            how = dice.choice(
                ({}, {"stagger": 3 * fps}, {"count": count - 4}, {"assignment": "random"})
            )
            how |= {"spacing": 3.6, "offset": place, "rotation": (dice.uniform(0, 1.6), 0, 0)}
            cues.append(cue(dice.choice((*_FLAT, "sphere")), at, frames, **how))
            at += frames + dice.uniform(0, 20) * fps
        limits, few = Limits(**LIMIT_SETS["outdoor_drones"]), role("Horse", count=count // 3)
        fleets.append(snapshot(*cues, fps=fps, limits=limits, at=(x, 0), roles=(few,)))
    return fleets


def random_scene(seed):
    """The snapshots of a march, a battle, a drill or a drone show, and its obstacles."""
    dice = random.Random(seed)
    if seed % 4 < 2:
        scene = (random_march, random_battle)[seed % 4](seed)
        return [player.plan.unpaced for player in scene.players()], scene.obstacles
    return (random_drill, random_fleets)[seed % 2](dice), []


def played(snapshots):
    """Their players, whose orders name each other as they now are."""
    peers = [peer() for _ in snapshots]
    for own, each in zip(peers, snapshots, strict=True):
        orders = []
        for item in each.orders:
            if isinstance(item.params.get("target"), Peer):
                other = peers[1 - peers.index(own)]
                item = replace(
                    item, params=Values(item.params.params, **{**item.params, "target": other})
                )
            orders.append(item)
        own.snapshot = replace(each, orders=tuple(orders))
    return together(*(Player(each.snapshot) for each in peers))


def last_frame(players):
    ends = [c.rests_from for each in players for c in each.plan.all_courses()]
    ends += [each.plan.timeline.started()[-1].end for each in players]
    return min(max(end for end in [0, *ends] if end < np.inf), 90 * players[0].snapshot.fps)


def _new_cue(dice, player, start, least_spacing):
    own, fps = player.snapshot, player.snapshot.fps
    flies = own.limits.aircraft
    ways = [{}, {"speed": 2}, {"facing": "travel"}, {"way": "follow"}, {"stagger": fps}]
    ways += [{"count": max(player.count - 2, 1)}, *({"roles": each.name} for each in own.roles)]
    if own.roles and not (flies or own.obstacles or own.settings.ground):
        away = route("destination", goal=(30, 90, 0), with_cue=True)
        ways.append({"roles": own.roles[0].name, "route": away})
    how = dice.choice(ways)
    place = (
        (dice.uniform(-60, 60), 0, dice.uniform(30, 60)) if flies else (dice.uniform(-3, 3), 0, 0)
    )
    spacing = dice.uniform(3.5, 6) if flies else dice.uniform(least_spacing, 2.5)
    return cue(
        dice.choice(_FLAT), start, dice.uniform(0.5, 9) * fps, spacing=spacing, offset=place, **how
    )


def late_edit(dice, own, player, start, least_spacing=0.51):
    """The edited snapshot, the frame on which the edited item begins, and what was done."""
    fps = own.fps
    cues = [each for each in player.plan.timeline.started()[1:] if each.start > start - 9 * fps]
    walks, takes_orders = not own.limits.aircraft, own.orders or not own.route
    kinds = ["add cue", "add cue", "behavior", *["edit cue", "remove cue", "move cue"] * bool(cues)]
    kinds += ["casualties"] * walks + ["order", "order"] * bool(walks and takes_orders)
    if (kind := dice.choice(kinds)) == "add cue":
        return (
            replace(own, cues=(*own.cues, _new_cue(dice, player, start, least_spacing))),
            start,
            kind,
        )
    if kind == "behavior":
        ranged = behavior(
            dice.choice(("wave", "noise", "rotate", "tint", "spring")),
            use_range=True,
            start=start,
            end=start + 4 * fps,
        )
        return replace(own, behaviors=(*own.behaviors, ranged)), start, kind
    if kind == "casualties":
        lot = casualties(start, dice.uniform(0, 3) * fps, share=0.2, use_share=True)
        return replace(own, casualties=(*own.casualties, lot)), start, kind
    if kind == "order":
        course, step = player.plan.course, np.array([dice.uniform(-9, 9), dice.uniform(-2, 2), 0])
        start = max(start, course.order_frames(len(own.orders) - 1)[0]) if own.orders else start
        there = course.anchor(start).position + step
        more = dice.choice(
            (
                order("move", start, to=tuple(there)),
                order("wheel", start),
                order("about_face", start),
            )
        )
        return (
            replace(own, orders=(*own.orders, more), route=own.route or route("orders")),
            start,
            kind,
        )
    old, listed = dice.choice(cues), list(own.cues)
    if kind == "remove cue":
        del listed[old.index]
    elif kind == "edit cue":
        new = _new_cue(dice, player, 0, least_spacing)
        listed[old.index] = replace(listed[old.index], kind=new.kind, params=new.params)
    else:
        listed[old.index] = replace(
            spec := listed[old.index], settings=spec.settings.replace(trigger="frame", start=start)
        )
    return (
        replace(own, cues=tuple(listed)),
        min(old.start, start if kind == "move cue" else np.inf),
        kind,
    )


def earliest_change(players, edited, begins):
    """The manual's promise, for the scene as it was or as it is."""
    own = players[edited].snapshot
    earliest = [begins - (15 if own.limits.aircraft else 5) * own.fps]
    cues = [each for player in players for each in player.plan.timeline.started()[1:]]
    earliest += [each.start for each in cues if each.start <= begins <= each.end]
    course = players[edited].plan.course
    if players[edited].plan.scenery and begins < course.rests_from:
        moves = [course.order_frames(at) for at in range(len(own.orders))] or [(0, np.inf)]
        starts = [start for start, end in moves if start < begins < end]
        earliest += [start - 5 * own.fps for start in starts]
        earliest += [each.start for each in cues for at in starts if each.start <= at <= each.end]
    return min(earliest)


def judged(seed):
    """What is wrong, in words, and what was done. An edit that is refused is tried anew."""
    dice, scene = random.Random(-seed), random_scene(seed)[0]
    before, fps = played(scene), scene[0].fps
    last = last_frame(before)
    for _ in range(9):
        at, start = dice.randrange(len(scene)), dice.uniform(0.4, 1.1) * last + 6 * fps
        edited, begins, kind = late_edit(dice, scene[at], before[at], start)
        frames = np.arange(0, begins + 3 * fps, 3.5)
        old = [sample(each, frames) for each in before]
        try:
            after = played([*scene[:at], edited, *scene[at + 1 :]])
            resumed = [sample(each, frames) for each in after]
            break
        except ValueError:
            continue
    SHAPES.clear(), SOLUTIONS.clear()
    new = [sample(each, frames) for each in played([*scene[:at], edited, *scene[at + 1 :]])]
    limit, faults = min(earliest_change(each, at, begins) for each in (before, after)), []
    for name in ARRAYS:
        for was, warm, cold in zip(
            *([getattr(s, name) for s in e] for e in (old, resumed, new)), strict=True
        ):
            if not np.array_equal(warm, cold):
                faults.append(f"{name} differ from those of a run from the start")
            if len(
                changed := frames[(was != cold).reshape(len(frames), -1).any(1) & (frames < limit)]
            ):
                most = np.abs(was * 1.0 - cold)[frames < limit].max()
                faults.append(
                    f"{name} change by {most:.2g} from {changed[0]:.0f}, before {limit:.0f}"
                )
    return faults, f"{kind} on {begins:.0f}"
