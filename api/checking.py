"""Check formations, and repair what can be repaired safely."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.assignment.matcher import Matcher
from ..core.base.errors import MusterError
from ..core.base.work import Work, finish
from ..core.checks.cues import cue_findings
from ..core.checks.measures import LIMIT_SETS, LIMITS
from ..core.checks.motion import Subject, check_motion
from ..core.checks.report import ERROR, WARNING, Finding, Report
from ..core.formats.reports import write_report
from ..core.motion.player import Player
from ..core.schema import validation
from ..host.baking import records
from ..host.live import runtime
from ..host.read import adoption, snapshots
from ..host.read.reader import Reader, clock_of
from ..host.read.snapshots import Reading
from ..host.stored import store, vault
from ..host.stored.references import is_formation
from ..host.write import instancer
from . import baking, members
from .exchange import as_path


class Checked(Report):
    def save(self, path: Any) -> None:
        """Write it as an HTML page with plots, or as CSV, going by the file's ending."""
        write_report(as_path(path), [self])


def limits_of(obj: Any, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A formation's stored limits, with some changed.

    `limits` names a ready set, and None is no limit.
    """
    changes = dict(changes or {})
    values = {name: getattr(obj.muster.limits_settings, name) for name in LIMITS}
    if (name := changes.pop("limits", None)) is not None:
        if not isinstance(name, str) or name not in LIMIT_SETS:
            raise validation.unknown("set of limits", name, LIMIT_SETS)
        values |= LIMIT_SETS[name]
    if "floor" in changes:
        values["use_floor"] = changes["floor"] is not None
    for name, value in changes.items():
        param = validation.declared(LIMITS, name, "limit")
        values[name] = param.default if value is None else validation.checked(param, value)
    return values


def formations_in(scene: Any) -> list[Any]:
    """With those of its background sets, and those that are seen only through collection
    instances.
    """
    objects, seen = list(scene.objects), set[Any]()
    for obj in objects:
        if obj.instance_type == "COLLECTION" and obj.instance_collection not in (None, *seen):
            seen.add(obj.instance_collection)
            objects += obj.instance_collection.all_objects
    return sorted(filter(is_formation, set(objects)), key=lambda obj: obj.name)


def _read(obj: Any, scene: Any, report: Report) -> Reading | None:
    """None if the formation cannot be played as it was meant. The reasons go in the report."""
    reader, reading = Reader(clock_of(scene)), None
    try:
        snapshot, models, own = snapshots.take(obj, scene, reader)
        reading = Reading(Player(snapshot, Matcher(vault.load(obj))), models, own)
        reading.player.plan.verify()
    except MusterError as error:
        reading = None
        if all(problem.message != str(error) for problem in reader.problems):
            report.findings.append(Finding("bad_setting", ERROR, str(error)))
    report.findings += [Finding(p.code, ERROR, p.message, fix=p.fix) for p in reader.problems]
    return None if reader.problems else reading


def _upkeep(obj: Any, reading: Reading | None, require_baked: bool) -> Iterator[Finding]:
    bake = records.bake_of(obj)
    if not bake and (damage := instancer.damage(obj)):
        yield Finding("damaged_instancer", ERROR, damage, fix="rebuild_instancer")
    if not bake and require_baked:
        yield Finding(
            "not_baked",
            ERROR,
            "It is not baked, and will not move without Muster",
            fix="bake" * bool(reading),
        )
    elif not bake and not obj.data.is_editable:
        yield Finding("not_baked", WARNING, "It is linked and not baked, so it does not move here")
    if bake and reading and bake.muster.digest != reading.digest():
        yield Finding(
            "stale_bake", ERROR if require_baked else WARNING, "The bake is out of date", fix="bake"
        )
    elif bake and reading and records.has_lost_objects(bake):
        yield Finding("stale_bake", WARNING, "Some baked objects have been deleted", fix="bake")
    saved = [name for name in vault.load(obj) if name.startswith("steering-")]
    if (
        saved
        and reading
        and reading.player.steers
        and not saved[0].startswith(reading.player.simulation_key)
    ):
        message = "The simulation in the file is out of date, so each machine would run its own"
        yield Finding("stale_simulation", WARNING, message, fix="store_simulation")


def check(
    scene: Any,
    chosen: Sequence[Any] | None = None,
    start: float | None = None,
    end: float | None = None,
    limits: Mapping[str, Any] | None = None,
    require_baked: bool = False,
) -> Work[list[Checked]]:
    """Check some formations or all. The scene's others count as things to keep clear of."""
    everyone = formations_in(scene)
    chosen = everyone if chosen is None else chosen
    first, last = baking.frame_range(scene, start, end)
    subjects, reports = [], []
    for obj in dict.fromkeys((*chosen, *everyone)):
        is_chosen, report = obj in chosen, Checked(obj.name)
        own_limits = limits_of(obj, limits if is_chosen else None)
        # One that is only instanced is not where its own object is.
        takes_part = is_chosen or (not obj.hide_render and scene.objects.get(obj.name) == obj)
        reading = _read(obj, scene, report) if takes_part else None
        if is_chosen:
            reports.append(report)
            report.findings += _upkeep(obj, reading, require_baked)
            report.findings += cue_findings(reading.player.plan.timeline) if reading else ()
        if reading:
            try:
                yield from reading.player.prepare(last)
                subjects.append(
                    Subject(
                        obj.name,
                        reading.player,
                        own_limits,
                        report if is_chosen else None,
                        scene.objects.get(obj.name) == obj,
                    )
                )
            except MusterError as error:
                report.findings.append(Finding("bad_setting", ERROR, str(error)))
    if any(subject.report for subject in subjects):
        try:
            yield from check_motion(subjects, first, last)
        except MusterError as error:
            for subject in filter(lambda subject: subject.report, subjects):
                subject.report.findings.append(
                    Finding("bad_setting", ERROR, f"The motion could not be checked. {error}")
                )
    for report in reports:
        for finding in report.findings:
            finding.formation = report.formation
    return reports


def repair(obj: Any, finding: Finding) -> None:
    action, _, argument = finding.fix.partition(":")
    scene = runtime.scene_of(obj)
    with store.editing(obj):
        if action == "rebuild_instancer":
            instancer.install(obj)
        elif action == "relink":
            if (lost := obj.path_resolve(argument)) and not lost.users_collection:
                scene.collection.objects.link(lost)
        elif action == "drop_deleted":
            own = adoption.members_of(obj)
            members.drop_units(
                obj, [unit for unit, each in enumerate(own) if not (each and each.users_collection)]
            )
        elif action == "extend_range":
            scene.frame_end = max(scene.frame_end, -int(-(finding.value or 0) // 1))
        elif action == "store_simulation":
            vault.save(obj, finish(runtime.read(obj).player.solutions()))
        elif action == "bake":
            bake = records.bake_of(obj)
            finish(
                baking.bake(obj, *json.loads(bake.muster.arguments))
                if bake
                else baking.bake_as_set(obj)
            )
        else:
            raise MusterError("This finding has no safe repair")
