"""The music of a scene: the sound strips of its sequencer."""

import base64
from pathlib import Path
from typing import Any

import bpy

from ...core.base.errors import MusterError
from ...core.formats.files import read_bytes
from .scenes import playback_of


def strips_in(scene: Any) -> list[Any]:
    editor = scene.sequence_editor
    name = "strips_all" if hasattr(editor, "strips") else "sequences_all"
    return list(getattr(editor, name)) if editor else []


def _heard(scene: Any) -> list[Any]:
    """The sound strips that play within the scene's range, the longest first."""
    editor = scene.sequence_editor
    return sorted(
        (
            strip
            for strip in strips_in(scene)
            if strip.type == "SOUND" and strip.sound
            if not (strip.mute or editor.channels[strip.channel].mute)
            if strip.frame_final_start <= scene.frame_end
            and strip.frame_final_end > scene.frame_start
        ),
        key=lambda strip: -strip.frame_final_duration,
    )


def _data(sound: Any) -> bytes:
    if sound.packed_file:
        return bytes(sound.packed_file.data)
    return read_bytes(Path(bpy.path.abspath(sound.filepath, library=sound.library)))


def music_of(scene: Any) -> tuple[dict[str, Any], list[str]]:
    """The longest MP3 strip as a .skyc file describes it, or nothing, and what is left out."""
    audio, notes, playback = dict[str, Any](), [], playback_of(scene)
    for strip in _heard(scene):
        name, left_out = (
            bpy.path.basename(strip.sound.filepath),
            f"The sound {strip.name} was left out",
        )
        if audio or not name.lower().endswith(".mp3"):
            notes.append(f"{left_out}: a .skyc file holds one piece of music, as MP3")
            continue
        try:
            data = base64.b64encode(_data(strip.sound)).decode()
        except MusterError as error:
            notes.append(f"{left_out}: {error}")
            continue
        frames = strip.frame_start - strip.animation_offset_start - scene.frame_start
        start = frames * playback.step / playback.fps + strip.sound_offset
        audio = {
            "data": data,
            "mediaType": "audio/mpeg",
            "filename": name,
            "startTime": round(start, 3),
        }
        is_cut = strip.frame_final_start > max(frames, 0) + scene.frame_start + 0.5 or (
            (strip.frame_offset_end or strip.animation_offset_end)
            and strip.frame_final_end < scene.frame_end
        )
        notes += [
            f"The file has all of {name}, and not just the part that {strip.name} plays"
        ] * bool(is_cut)
    return audio, notes
