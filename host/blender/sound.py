"""Have Blender decode a sound. Not all builds have `aud`, but all can mix a scene down."""

import tempfile
import wave
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np

from ...core.base.errors import MusterError
from ...core.model import spectrum
from . import compat, scratch
from .music import strips_in
from .scenes import stretch_of


def strip_named(scene: Any, name: str) -> Any:
    return next((e for e in strips_in(scene) if e.name == name and e.type == "SOUND"), None)


def strip_playing(scene: Any, sound: Any) -> Any:
    """The only strip of a sound, or None."""
    strips = [e for e in strips_in(scene) if e.type == "SOUND" and sound and e.sound == sound]
    return strips[0] if len(strips) == 1 else None


def span_of(strip: Any, scene: Any) -> list[float]:
    """The frames on which a strip's sound begins, and between which it is heard."""
    offset = strip.sound_offset * scene.render.fps / scene.render.fps_base
    start = strip.frame_start - strip.animation_offset_start + offset
    return [e * stretch_of(scene) for e in (start, strip.frame_final_start, strip.frame_final_end)]


def spans_in(scene: Any) -> list[Any]:
    return [(e.name, e.sound, span_of(e, scene)) for e in strips_in(scene) if e.type == "SOUND"]


def _decoded(sound: Any, folder: Path) -> str:
    """The path of a 16-bit WAV file of it."""
    source, path = Path(bpy.path.abspath(sound.filepath, library=sound.library)), folder / "a.wav"
    if sound.packed_file:
        (source := folder / "packed").write_bytes(sound.packed_file.data)
    if not source.is_file():
        raise MusterError(f"the file {sound.filepath!r} of the sound is missing")
    with scratch.leaving_nothing("scenes", "sounds"):
        scene: Any = bpy.data.scenes.new(scratch.NAME)
        try:
            strip = compat.strips_of(scene).new_sound("Sound", str(source), 1, scene.frame_start)
        except RuntimeError:
            strip = None
        if not strip or strip.frame_final_duration < 2:
            raise MusterError(f"{sound.name!r} cannot be read as a sound, or is too short")
        if strip.frame_final_duration > spectrum.LONGEST * scene.render.fps:
            raise MusterError(f"{sound.name!r} is over the limit of {spectrum.LONGEST // 60} min")
        scene.frame_end, context = strip.frame_final_end, cast(Any, bpy.context)
        if find_spec("aud"):
            # Where there is `aud`, a mixdown may return before it has written its file.
            aud = import_module("aud")
            kind = (aud.CHANNELS_STEREO, aud.FORMAT_S16, aud.CONTAINER_WAV, aud.CODEC_PCM)
            samples = aud.Sound(str(source)).rechannel(2)
            samples.write(str(path), int(samples.specs[0]), *kind)
            return str(path)
        with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            cast(Any, bpy.ops.sound).mixdown(
                filepath=str(path), container="WAV", codec="PCM", format="S16"
            )
    return str(path)


def analysis_of(sound: Any) -> str:
    with (
        tempfile.TemporaryDirectory() as folder,
        wave.open(_decoded(sound, Path(folder))) as mix,
    ):
        rate, channels = mix.getframerate(), mix.getnchannels()
        chunks = (np.frombuffer(each, "<i2") for each in iter(lambda: mix.readframes(rate), b""))
        return spectrum.analysed((e.reshape(-1, channels) / 32768 for e in chunks), rate)
