"""`blender -c muster check | bake | export`."""

import argparse
import itertools
import sys
from pathlib import Path
from typing import Any

import bpy

from ..api import checking, flight_files
from ..core.base.errors import MusterError
from ..core.base.work import finish
from ..core.checks.report import ERROR, WARNING, Finding
from ..core.formats import reports
from ..core.formats.files import write_csv
from ..core.papers.pages import PAPERS
from ..host.blender import exporters, probe
from ..host.stored.store import why_read_only

_command: list[Any] = []
_OUTPUTS = ".skyc, .zip, .csv, .pdf, .kmz, .json, .glb, .gltf, .fbx, .abc, .usd, or a folder"


def positive_number(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError(text)
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="blender -c muster",
        description="Check, bake and export formations. The files' scripts are never run.",
        epilog="Exit codes: 0 for no errors, 1 for errors, 2 for wrong usage.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, text: str) -> argparse.ArgumentParser:
        made = commands.add_parser(
            run.__name__.strip("_"), help=text, description=text, epilog=parser.epilog
        )
        made.set_defaults(run=run, parser=made)
        return made

    check = command(_check, "Check every scene of .blend files, without changing them.")
    check.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a .blend file, or a folder to search"
    )
    check.add_argument(
        "--csv", type=Path, metavar="FILE", help="also write the findings to this file"
    )
    check.add_argument(
        "--require-baked", action="store_true", help="count an unbaked formation as an error"
    )
    bake = command(_bake, "Bake a file's formations, and save the result as another file.")
    export = command(_export, "Export one formation. The output's ending picks the format.")
    for each, output in (
        (bake, "the .blend file to write"),
        (export, _OUTPUTS),
    ):
        each.add_argument(
            "paths", nargs=1, type=Path, metavar="FILE", help="the .blend file to read"
        )
        each.add_argument("-o", "--output", type=Path, required=True, help=output)
        each.add_argument("--formation", metavar="NAME", help="only this formation")
    bake.add_argument(
        "--mode", choices=("keyframes", "cache"), default="keyframes", help="default: keyframes"
    )
    bake.add_argument("--start", type=float, help="first frame (default: the scene's)")
    bake.add_argument("--end", type=float, help="last frame (default: the scene's)")
    bake.add_argument(
        "--step", type=positive_number, default=1, help="frames between keys (default: 1)"
    )
    bake.add_argument(
        "--tolerance", type=float, default=0, help="drop keys within this many metres"
    )
    bake.add_argument(
        "--overwrite", action="store_true", help="replace keys that were edited by hand"
    )
    export.add_argument(
        "--rate",
        type=positive_number,
        default=4,
        help="samples a second in a .skyc or .zip (default: 4)",
    )
    export.add_argument("--instanced", action="store_true", help="a folder for Godot and three.js")
    export.add_argument("--up", choices=("z", "y"), default="z", help="in a .json (default: z)")
    export.add_argument("--force", action="store_true", help="write one that breaks the limits")
    export.add_argument("--yaw", action="store_true", help="a .skyc with each drone's yaw")
    export.add_argument("--flight-plan", action="store_true", help="a .pdf of the flight plan")
    export.add_argument("--charts", action="store_true", help="a .pdf of charts, not of sheets")
    export.add_argument(
        "--unit", action="append", metavar="NAME", help="this unit's own charts. It can be repeated"
    )
    export.add_argument("--changed", action="store_true", help="only changes since the approval")
    export.add_argument("--paper", choices=PAPERS, default="letter", help="default: letter")
    return parser


def _open(path: Path) -> None:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise MusterError(
            f"The file cannot be read. {str(error).removeprefix('Error: ').strip()}"
        ) from None


def _findings_in(path: Path, require_baked: bool) -> list[tuple[str, Finding]]:
    """Each with the name of its scene."""
    try:
        _open(path)
    except MusterError as error:
        return [("", Finding("unreadable_file", ERROR, str(error)))]
    found = [
        ("", Finding("missing_library", ERROR, f"The linked library {library.filepath} is missing"))
        for library in bpy.data.libraries
        if library.is_missing
    ]
    for scene in list(bpy.data.scenes):
        with probe.session():
            checked = finish(checking.check(scene, require_baked=require_baked))
        found += [(scene.name, finding) for report in checked for finding in report.findings]
        if checked and bpy.app.autoexec_fail and "Driver" in bpy.app.autoexec_fail_message:
            message = (
                "A Python driver was not run, so the motion may differ: "
                f"{bpy.app.autoexec_fail_message}"
            )
            found.append((scene.name, Finding("script_not_run", WARNING, message)))
    return found


def _printable(text: str) -> str:
    """Users' names must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def _check(options: Any) -> int:
    inside = (sorted(path.rglob("*")) if path.is_dir() else [path] for path in options.paths)
    files = {
        path.resolve(): path
        for paths in inside
        for path in paths
        if path in options.paths
        or (
            path.suffix.lower() == ".blend" and not path.name.startswith("._") and not path.is_dir()
        )
    }
    if not files:
        options.parser.error("there are no .blend files there")
    if options.csv and options.csv.resolve() in files:
        options.parser.error("--csv names a file that is to be checked")
    rows, numbers = [], itertools.count(1)
    for folder, paths in itertools.groupby(
        sorted(files.values(), key=lambda p: (p.parent, p.name)), lambda p: p.parent
    ):
        print(_printable(f"{folder}/"))
        for path in paths:
            print(_printable(f"  [{next(numbers)}/{len(files)}] {path.name}"), flush=True)
            for scene, finding in _findings_in(path, options.require_baked):
                where = "".join(f"{name}: " for name in (scene, finding.formation) if name)
                print(
                    _printable(
                        f"      {finding.severity}: {where}{finding.message} [{finding.code}]"
                    )
                )
                rows.append([str(path), scene, *reports.row(finding)])
    errors = sum(row[3] == ERROR for row in rows)
    print(f"Files: {len(files)}. Errors: {errors}. Warnings: {len(rows) - errors}.")
    if options.csv:
        write_csv(options.csv.absolute(), [["File", "Scene", *reports.HEADER], *rows])
    return int(errors > 0)


def _formations(options: Any) -> list[Any]:
    _open(options.paths[0])
    found = list(
        dict.fromkeys(obj for scene in bpy.data.scenes for obj in checking.formations_in(scene))
    )
    chosen = [obj for obj in found if options.formation in (None, obj.name)]
    if not chosen:
        raise MusterError(
            "There is no such formation. The file has: "
            f"{', '.join(o.name for o in found) or 'none'}"
        )
    return chosen


def _bake(options: Any) -> int:
    if options.output.suffix != ".blend":
        options.parser.error("--output must end in .blend")
    for obj in _formations(options):
        if not why_read_only(obj):
            obj.muster.bake(
                *(options.start, options.end, options.step, options.mode, options.tolerance),
                overwrite=options.overwrite,
            )
            print(_printable(f"Baked {obj.name}"), flush=True)
    # A backup would be a second file.
    bpy.context.preferences.use_preferences_save = False
    bpy.context.preferences.filepaths.save_version = 0
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(options.output.absolute()), copy=True)
    except RuntimeError as error:
        raise MusterError(str(error).strip()) from None
    return 0


def _export(options: Any) -> int:
    obj, *others = _formations(options)
    if others:
        options.parser.error(
            f"choose one with --formation: {', '.join(o.name for o in (obj, *others))}"
        )
    ending = options.output.suffix.lower()
    if options.instanced or not ending:
        obj.muster.export_instanced(options.output)
    elif ending == ".json":
        obj.muster.export_layouts(options.output, options.up)
    elif options.flight_plan or ending == ".kmz":
        obj.muster.export_flight_plan(options.output, options.paper)
    elif options.charts or options.unit:
        obj.muster.export_charts(options.output, options.unit, options.changed, options.paper)
    elif ending in (".zip", ".skyc"):
        with probe.session():
            report = finish(
                flight_files.export(obj, options.output, options.rate, options.force, options.yaw)
            )
        for note in report.notes:
            print(_printable(f"warning: {note}"))
    elif ending in (".csv", ".pdf"):
        obj.muster.export_sheet(options.output, options.changed, options.paper)
    elif ending not in exporters.FORMATS:
        options.parser.error(f"the output must be one of {_OUTPUTS}")
    else:
        # Blender's exporters work in Object Mode.
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        obj.muster.export(options.output)
    print(_printable(f"Exported {obj.name}"))
    return 0


def main(arguments: list[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
        for path in options.paths:
            if not path.exists():
                options.parser.error(f"there is no {path}")
        code: int = options.run(options)
    except SystemExit as stop:
        return int(stop.code or 0)
    except MusterError as error:
        print(*map(_printable, f"error: {error}".split("\n")), sep="\n  ", file=sys.stderr)
        return 1
    return code


def register() -> None:
    _command.append(bpy.utils.register_cli_command("muster", main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_command.pop())
