"""Check formations, and repair what can be repaired safely."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ..core.base.errors import MusterError
from ..core.base.work import Work, finish
from ..core.checks.cues import cue_findings, fleet_findings, frozen_findings
from ..core.checks.drill import count_findings
from ..core.checks.motion import check_motion
from ..core.checks.report import ERROR, WARNING, Finding, Report
from ..core.checks.roles import role_findings
from ..core.checks.spectacle import dark_cues, pyro_findings
from ..core.checks.subjects import Subject
from ..core.checks.violations import MOST_LISTED
from ..core.checks.written import check_usual_file
from ..core.formats.reports import write_report
from ..core.model.limits import LIMIT_SETS, Limits
from ..core.schema import validation
from ..host.baking import records
from ..host.baking.shown import STALE, Shown, showings_in
from ..host.blender.paths import as_path
from ..host.blender.scenes import objects_in, play_at_least_to, playback_of, scene_of
from ..host.read import adoption
from ..host.read.company import Company
from ..host.read.moments import last_frame
from ..host.read.reading import Reading, read, results_of
from ..host.read.showings import MOST_INSTANCES, Showing
from ..host.read.snapshots import limits_in
from ..host.stored import files, store, vault
from ..host.stored.references import is_formation
from ..host.stored.venues import venue_of
from ..host.write import instancer
from . import baking, editor, members

_SET_UP_CODES = (
    "missing_reference",
    "missing_member",
    "unknown_kind",
    "unbaked_physics",
    "lost_moment",
)
NEW_RULES = (
    "It was made with Muster 0.1. Its slots, matches and bakes are as they were, "
    "but its live motion follows today's rules"
)


class Checked(Report):
    """A report that can be saved."""

    def save(self, path: Any) -> None:
        """Write it as an HTML page with plots, or as CSV, going by the file's ending."""
        write_report(as_path(path), [self])


def changed_limits(obj: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Checked values for some limits. `limits` names a ready set, and None is no limit."""
    changes, values = dict(changes), dict[str, Any]()
    if (name := changes.pop("limits", None)) is not None:
        if not isinstance(name, str) or name not in LIMIT_SETS:
            raise validation.unknown("set of limits", name, LIMIT_SETS)
        values |= LIMIT_SETS[name]
        if values["aircraft"] and "min_distance" in changes:
            changes.setdefault("fence_margin", changes["min_distance"])
    if "floor" in changes:
        values["use_floor"] = changes["floor"] is not None
    for name, value in changes.items():
        param = validation.declared(Limits.PARAMS, name, "limit")
        values |= store.prepared(param, obj, param.default if value is None else value)
    return values


def limits_of(obj: Any) -> dict[str, Any]:
    return store.plain_values(obj.muster.limits_settings, Limits.PARAMS)


def store_limits(edit: store.Edit, changes: Mapping[str, Any]) -> None:
    edit.set(
        edit.obj.muster.limits_settings, limits_of(edit.obj) | changed_limits(edit.obj, changes)
    )


def formations_in(scene: Any) -> list[Any]:
    """The formation objects of a scene, with those that only a collection instance shows."""
    return sorted(filter(is_formation, objects_in(scene)), key=lambda obj: obj.name)


def _read(obj: Any, scene: Any, report: Report, company: Company) -> Reading | None:
    """The formation, or None if it cannot be played as it was meant. The report is told why."""
    reading = read(obj, scene, company=company).verified()
    for error, fix, path in reading.problems:
        code = error.code if error.code in _SET_UP_CODES else "bad_setting"
        report.findings.append(Finding(code, ERROR, str(error), fix=fix, path=path))
    return None if reading.problems else reading


def _bake_findings(
    obj: Any, reading: Reading | None, frames: tuple[float, float], require_baked: bool
) -> Iterator[Finding]:
    bake, severity = records.bake_of(obj), ERROR if require_baked else WARNING
    fix = "bake" if reading and not store.why_read_only(obj) else ""
    if not bake and require_baked:
        yield Finding(
            "not_baked", ERROR, "It is not baked, and will not move without Muster", fix=fix
        )
    elif not bake and not obj.data.is_editable:
        yield Finding("not_baked", WARNING, "It is linked and not baked, so it does not move here")
    elif not (bake and reading):
        return
    elif not records.is_fresh(bake, reading):
        yield Finding("stale_bake", severity, STALE, fix=fix)
    elif not records.covers(bake, *frames):
        has, needs = ("{:g} to {:g}".format(*each) for each in (bake.muster.frames, frames))
        yield Finding("stale_bake", severity, f"The bake has frames {has}, not {needs}", fix=fix)
    elif records.has_lost_objects(bake):
        yield Finding("stale_bake", WARNING, "Some baked objects have been deleted", fix=fix)


def _live_findings(obj: Any, scene: Any, reading: Reading | None) -> Iterator[Finding]:
    if obj.muster.has_new_rules:
        fix = "" if store.why_read_only(obj) else "dismiss"
        yield Finding("new_rules", WARNING, NEW_RULES, fix=fix)
    if not records.bake_of(obj):
        if damage := instancer.damage(obj):
            yield Finding("damaged_instancer", ERROR, damage, fix="rebuild_instancer")
        if not scene.render.use_lock_interface:
            message = "Render > Lock Interface is off, so a render in the window may crash Blender"
            yield Finding("unlocked_interface", WARNING, message, fix="lock_interface")
    for index, holder, param in files.in_use(obj):
        if files.differs(holder, param):
            label = f"Cue {index + 1} ({store.display_name(obj.muster.cue_list[index])})"
            message = f"{label}: {getattr(holder, param.name)} has changed since it was read"
            fix = "" if store.why_read_only(obj) else "reload"
            yield Finding("changed_file", WARNING, message, fix=fix, path=str(index))
    if reading is None:
        return
    for source in reading.reader.simulated.values():
        message = f"{source.name} has a simulation zone, which is right only once it is baked"
        yield Finding("simulation_zone", WARNING, message)
    if reading.player.has_stale_results:
        message = "The simulation in the file is out of date, so each machine would run its own"
        yield Finding("stale_simulation", WARNING, message, fix="store_simulation")


def _shown_findings(shown: Shown, ways: list[Showing], has_limits: bool) -> Iterator[Finding]:
    """What the user has done to a bake, and what a check cannot follow."""
    for unit, name in itertools.islice((edited := shown.posed_by_hand).items(), MOST_LISTED):
        message = f"{name} was edited by hand, and keeps that when it is baked again"
        yield Finding("edited_keys", WARNING, message, units=(unit,))
    if rest := tuple(edited)[MOST_LISTED:]:
        yield Finding("edited_keys", WARNING, f"So were {len(rest):,} more units", units=rest)
    for modifier in shown.modifiers:
        message = (
            f"The modifier {modifier.name!r} of {modifier.id_data.name} may move the units. "
            "They were checked without it"
        )
        yield Finding("unchecked", ERROR if has_limits else WARNING, message)
    if sum(map(bool, ways)) > MOST_INSTANCES:
        message = f"Only {MOST_INSTANCES:,} of its collection instances were checked"
        yield Finding("unchecked", ERROR if has_limits else WARNING, message)


def _subjects(
    reading: Reading, limits: Limits, report: Report | None, ways: list[Showing]
) -> list[Subject]:
    """The formation as the scene shows it in its own place, and then in each instance."""
    shown, playback = Shown(reading), playback_of(reading.reader.scene)
    subject = partial(Subject, reading.obj.name, reading.player, limits, report, playback)
    subjects = [own := subject(shown.motion)]
    own.is_shown, own.is_in_its_place = () in ways, () in ways or not ways
    for name, motion in shown.instances(ways).items():
        subjects.append(subject(motion))
        subjects[-1].instance = name
    if report:
        report.findings += _shown_findings(shown, ways, not limits.are_none)
    return subjects


def _to_mend(reading: Reading, limits: Limits, report: Report, ways: list[Showing]) -> Subject:
    playback = playback_of(reading.reader.scene)
    subject = Subject(reading.obj.name, reading.player, limits, report, playback)
    subject.is_shown, subject.pause = () in ways, playback.fps
    return subject


def check(
    scene: Any,
    chosen: Sequence[Any] | None = None,
    start: float | None = None,
    end: float | None = None,
    limits: Mapping[str, Any] | None = None,
    require_baked: bool = False,
    only_near: bool = False,
    to_mend: bool = False,
) -> Work[list[Checked]]:
    """Check some formations or all. The scene's others count as things to keep clear of.

    With `only_near`, those that stay far from the chosen ones are not played. `to_mend`, the chosen
    ones are taken live, and have one finding for each stretch of trouble.
    """
    everyone = formations_in(scene)
    chosen = everyone if chosen is None else chosen
    frames, changes = baking.frame_range(scene, start, end), limits or {}
    subjects, reports, playback, company = list[Subject](), [], playback_of(scene), Company(scene)
    for obj, ways in showings_in(scene, [*chosen, *everyone]).items():
        is_chosen, report = obj in chosen, Checked(obj.name)
        own_limits = changed_limits(obj, changes if is_chosen else {})
        reading = _read(obj, scene, report, company) if is_chosen or ways else None
        if is_chosen:
            reports.append(report)
            report.findings += _bake_findings(obj, reading, frames, require_baked)
            report.findings += _live_findings(obj, scene, reading)
            report.findings += cue_findings(reading.player, playback) if reading else ()
            report.findings += role_findings(reading.player, obj.name) if reading else ()
        if reading is None:
            continue
        try:
            held_to = limits_in(obj, reading.reader, own_limits)
            report.findings += fleet_findings(reading.player, held_to)
            if is_chosen and to_mend:
                own = [_to_mend(reading, held_to, report, ways)]
            else:
                own = _subjects(reading, held_to, report if is_chosen else None, ways)
            if only_near and not is_chosen:
                judged = [each for each in subjects if each.report]
                own = [each for each in own if any(other.may_meet(each) for other in judged)]
            for subject in own[:1]:
                yield from subject.motion.prepare(frames[1])
            if is_chosen and not to_mend and reading.player.frozen:
                report.findings += yield from frozen_findings(reading.player)
            subjects += own
        except MusterError as error:
            report.findings.append(Finding("bad_setting", ERROR, str(error)))
    yield from _check_subjects(subjects, *frames)
    for each in subjects:
        if each.report and each.is_in_its_place and not each.error:
            each.report.findings += yield from count_findings(each, venue_of(scene), frames)
            if not to_mend:
                each.report.findings += yield from dark_cues(each, frames)
                each.report.findings += yield from pyro_findings(each)
    for report in reports:
        for finding in report.findings:
            finding.formation = report.formation
    return reports


def spectacle(obj: Any, report: Report) -> Work[list[Finding]]:
    """The findings on lights and pyro, which a check that is only to mend leaves out."""
    reading = read(obj)
    subject = _to_mend(reading, limits_in(obj, reading.reader), report, [()])
    dark = yield from dark_cues(subject, subject.playback[:2])
    return dark + (yield from pyro_findings(subject))


def _fleets_beside(own: Subject, subjects: Sequence[Subject]) -> list[Subject]:
    flying = (s for s in subjects if s.limits.aircraft and s.is_shown and s.count and not s.error)
    return [each for each in flying if each.player is not own.player]


def other_fleets(obj: Any) -> list[Subject]:
    """The other aircraft of a formation's scene, as it shows them. Raises if one cannot be read."""
    scene, subjects = scene_of(obj), list[Subject]()
    fleets = [o for o in formations_in(scene) if o != obj and o.muster.limits_settings.aircraft]
    for other, ways in showings_in(scene, fleets).items():
        reading = read(other, scene).verified()
        for problem in reading.problems:
            raise MusterError(f"The fleet {other.name} cannot be played. {problem.error}")
        subjects += _subjects(reading, limits_in(other, reading.reader), None, ways)
    return [each for each in subjects if each.is_shown and each.count]


def _check_subjects(subjects: Sequence[Subject], first: float, last: float) -> Work[None]:
    checked = [subject for subject in subjects if subject.report]
    try:
        if checked:
            yield from check_motion(subjects, first, last)
    except MusterError as error:
        for subject in checked:
            subject.error = subject.error or error
    for subject in (each for each in checked if not each.instance):
        try:
            if (
                not subject.error
                and subject.is_in_its_place
                and (first, last) == subject.playback[:2]
            ):
                yield from check_usual_file(subject, _fleets_beside(subject, subjects))
        except MusterError as error:
            subject.error = error
        if subject.error and subject.report:
            message = f"The motion could not be checked. {subject.error}"
            subject.report.findings.append(Finding("bad_setting", ERROR, message))


def repair(obj: Any, finding: Finding) -> None:
    """Apply a finding's safe repair."""
    action, scene = finding.fix, scene_of(obj)
    with store.editing(obj) as edit:
        if action == "rebuild_instancer":
            instancer.install(obj)
        elif action == "relink":
            if (lost := obj.path_resolve(finding.path)) and not lost.users_collection:
                scene.collection.objects.link(lost)
        elif action == "drop_deleted":
            own = adoption.members_of(obj)
            members.drop_units(
                obj, [unit for unit, each in enumerate(own) if not (each and each.users_collection)]
            )
        elif action == "extend_range":
            play_at_least_to(scene, finding.value or 0)
        elif action == "keep_apart":
            for each in (obj, scene.objects.get(finding.path)):
                if each and not store.why_read_only(each):
                    each.muster.keep_apart = "on"
        elif action == "add_takeoff":
            editor.add_takeoff(obj.muster)
        elif action == "start_later":
            editor.start_later(obj, finding.value or 0)
        elif action == "add_landing":
            editor.add_landing(obj.muster)
        elif action == "keep_frame":
            path, _, name = finding.path.rpartition(".")
            holder = obj.path_resolve(path)
            edit.put(holder, name, last_frame(holder, name))
            edit.put(holder, f"{name}_follows", "")
            if holder.NOUN == "cue":
                edit.put(holder, "trigger", "frame")
        elif action == "dismiss":
            obj.muster.has_new_rules = False
        elif action == "lock_interface":
            scene.render.use_lock_interface = True
        elif action == "store_simulation":
            vault.save(obj, results_of(obj))
        elif action == "reload":
            obj.muster.cues[int(finding.path)].reload()
        elif action == "bake":
            finish(baking.bake_again(obj))
        else:
            raise MusterError("This finding has no safe repair")
