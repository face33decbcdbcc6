"""Run one of Blender's exporters so that a failure is a plain error, and leaves nothing open."""

import logging
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...core.base.errors import MusterError

_GLTF_LOGS = ("glTFImporter", "glTFImporter_errors")


def _close_files(error: Exception) -> None:
    """Let go of the file that an exporter has left open. Closing it fails too, which is no news."""
    hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    try:
        traceback.clear_frames(error.__traceback__)
    finally:
        sys.unraisablehook = hook


@contextmanager
def _raising_as_it_is(operator: Any) -> Iterator[None]:
    """Blender prints what an add-on's operator raises, and hands on only the traceback's text."""
    add_on: Any = bpy.types.Operator.bl_rna_get_subclass_py(operator.idname())
    if (execute := getattr(add_on, "execute", None)) is None:
        yield
        return
    raised: list[Exception] = []

    def catching(self: Any, context: Any) -> Any:
        try:
            return execute(self, context)
        except (OSError, MusterError) as error:
            _close_files(error)
            raised.append(error)
            return {"CANCELLED"}

    add_on.execute = catching
    try:
        yield
    finally:
        add_on.execute = execute
    if raised:
        raise raised[0]


@contextmanager
def _closing_logs() -> Iterator[None]:
    """A glTF export that fails leaves its log open, and later ones would print each line twice."""
    logs = {log: set(log.handlers) for log in map(logging.getLogger, _GLTF_LOGS)}
    try:
        yield
    finally:
        for log, own in logs.items():
            for handler in set(log.handlers) - own:
                log.removeHandler(handler)


def run_exporter(operator: Any, path: Path, settings: Mapping[str, Any]) -> None:
    """Raises an `OSError` as the exporter met it, and a `MusterError` for any other failure."""
    try:
        with _raising_as_it_is(operator), _closing_logs():
            operator(filepath=str(path), **settings)
    except RuntimeError as error:
        # The last line of a traceback has the cause.
        lines = (line for line in str(error).splitlines() if not line.startswith("Location"))
        cause = [line for line in lines if line.strip()][-1]
        raise MusterError(f"Blender could not write {path.name}: {cause}") from None
