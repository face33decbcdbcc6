"""Reads an instanced export by the manual's words alone. It shares no code with Muster."""

import json

import numpy as np

TYPES = {"float32": "<f4", "float16": "<f2", "uint8": "u1"}


def z_up(vectors):
    return np.asarray(vectors)[..., [0, 2, 1]] * (1, -1, 1)


def rotated(by, ways):
    return ways + 2 * np.cross(by[..., :3], np.cross(by[..., :3], ways) + by[..., 3:] * ways)


class Export:
    def __init__(self, folder):
        self.folder, self.file = folder, json.loads((folder / "formation.json").read_text())
        self.models = self.file["models"]
        self.columns = np.argsort(np.concatenate([each["units"] for each in self.models]))

    def _texels(self, name, own):
        count = 4 * own["width"] * own["height"]
        data = (self.folder / name).read_bytes()
        return np.frombuffer(data, TYPES[own["type"]], count, own["offset"]).reshape(-1, 4) * 1.0

    def _row(self, name, rows):
        own = self.file["tracks"][name]
        at = np.minimum(rows, own["rows"] - 1) * own["columns"]
        return self._texels("units.bin", own)[at + np.minimum(self.columns, own["columns"] - 1)]

    def _frame(self, seconds):
        duration = self.file["duration"]
        seconds = seconds % duration if self.file["loop"] else np.clip(seconds, 0, duration)
        return round(seconds / duration * (self.file["frames"] - 1), 9)

    def _moment(self, seconds):
        frame, share = divmod(self._frame(seconds), 1)
        before, after = (self._row("pose", int(frame) + on) for on in (0, 1))
        return frame, np.where(before[:, 3] == after[:, 3], share, 0), before, after

    def track(self, name, seconds):
        """(n, 4), by unit number."""
        frame, shares, _, _ = self._moment(seconds)
        rows, shares = np.divmod((frame + shares) / self.file["tracks"][name]["every"], 1)
        before, after = (self._row(name, rows.astype(int) + on) for on in (0, 1))
        found = before + (after - before) * shares[:, None]
        if name == "place":
            earlier = int(max(frame - 1, 0))
            lives = [self._row("pose", at)[:, 3] for at in (earlier, int(frame), int(frame) + 1)]
            goes_on = (lives[0] == lives[1]) & (lives[1] != lives[2])
            found += (
                (found - self._row(name, earlier)) * goes_on[:, None] * (self._frame(seconds) % 1)
            )
        return found

    def _posed(self, model, act):
        first = model["first_texel"] + 2 * int(act[0] + 256 * act[1]) * model["vertices"]
        texels = self._texels("poses.bin", self.file["poses"])[
            first : first + 2 * model["vertices"]
        ]
        own = texels.reshape(-1, 8)
        points = (
            (own[:, 0:6:2] + 256 * own[:, 1:6:2]) / 65535 * np.subtract(model["high"], model["low"])
        )
        flat = own[:, 6:] / 127.5 - 1
        z = 1 - np.abs(flat).sum(1, keepdims=True)
        return np.array([points + model["low"], np.c_[flat - np.sign(flat) * np.maximum(-z, 0), z]])

    def body(self, unit, seconds):
        """A unit's (t, 3, 3) triangles, and the normals at their corners, in Blender's axes."""
        model = next(each for each in self.models if unit in each["units"])
        _, share, before, after = (
            np.take(e, unit, 0) if np.ndim(e) else e for e in self._moment(seconds)
        )
        points, normals = (1 - share) * self._posed(model, before) + share * self._posed(
            model, after
        )
        place, turn, size = (self.track(name, seconds)[unit] for name in ("place", "turn", "size"))
        lead = np.multiply(model["lead"], ((1 - share) * before[2] + share * after[2]) / 127 - 1)
        turn = turn / np.linalg.norm(turn)
        points, normals = (
            rotated(turn, points * size[:3] + lead) + place[:3],
            rotated(turn, normals / size[:3]),
        )
        data = (self.folder / "model.bin").read_bytes()
        corners = np.concatenate(
            [
                np.frombuffer(data, "<u4", 3 * each["triangles"], each["indices"])
                + each["first_vertex"]
                for each in model["surfaces"]
            ]
        ).reshape(-1, 3)
        return z_up(points[corners]), z_up(normals / np.linalg.norm(normals, axis=1)[:, None])[
            corners
        ]
