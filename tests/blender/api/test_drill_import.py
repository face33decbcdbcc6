import json
import sqlite3
import struct

import bpy
import numpy as np
import pytest
from drills import STEP, on_counts
from measures import close
from printed_sheets import FRONT
from scenes import census, new

# In steps from the 50 and behind the front sideline, for three sets of three players.
STEPS = np.array([[(-8, 20), (0, 20), (8, 20)], [(8, 28), (0, 24), (-8, 32)], [(4, 9)] * 3], float)
STEPS[2, :, 0] += (0, 2.5, 5)
DOTS, COUNTS, NAMES = STEPS * STEP + (0, FRONT), (8, 12), ["T1", "T2", "F1"]


def chunk(name, data, nested):
    return name + struct.pack(">I", len(data)) + data + (b"END " + name) * nested


def shw(path, nested):
    def number(name, value):
        return chunk(name, struct.pack(">I", value), nested)

    body = number(b"SIZE", 3) + chunk(b"LABL", b"T1\0T2\0F1\0", nested)
    for steps, beats in zip(STEPS, (*COUNTS, 4), strict=True):
        points = [struct.pack(">hh", round(16 * x), round(16 * (42 - y))) for x, y in steps]
        places = b"".join(b"\7" + each + bytes(3) if nested else each for each in points)
        sheet = chunk(b"NAME", b"A\0", nested) + number(b"DURA", beats)
        sheet += chunk(b"PNTS" if nested else b"POS ", places, nested)
        body += chunk(b"SHET", sheet, True) if nested else b"GURKSHET" + sheet + b"END SHET"
    whole = b"GU36" + chunk(b"SHOW", body, True) if nested else b"GURKSHOW" + body + b"END SHOW"
    (path := path / "Show.SHW").write_bytes(b"INGL" + whole)
    return path


def dots(path):
    field = {"name": "College field", "centerFrontPoint": {"xPixels": 900, "yPixels": 960}}
    pixels = STEPS * (11.25, -11.25) + (900, 960)
    tables = {
        "beats(id, position, duration)": [
            (at, at, (at > 0) * (0.4, 0.6)[at > 8]) for at in range(30)
        ],
        "pages(id, start_beat, is_subset, notes)": [(0, 0, 0, ""), (7, 9, 1, "Up"), (3, 1, 0, "")],
        "marchers(id, drill_prefix, drill_order, section)": [
            (at, name[0], name[1], name[0]) for at, name in enumerate(NAMES)
        ],
        "marcher_pages(page_id, marcher_id, x, y)": [
            (page, unit, *pixels[at, unit])
            for at, page in enumerate((0, 3, 7))
            for unit in range(3)
        ],
        "field_properties(json_data)": [(json.dumps(field),)],
        "utility(last_page_counts)": [(12,)],
        "midsets(id)": [(1,)],
    }
    base = sqlite3.connect(path := path / "show.dots")
    for table, rows in tables.items():
        base.execute(f"create table {table}")
        base.executemany(f"insert into {table} values ({','.join('?' * len(rows[0]))})", rows)
    base.commit(), base.close()
    return path


def table(path):
    rows = [
        f"{name};{(2, 10)[at - 1] if at else 1};{COUNTS[at - 1] if at else ''};{x};{y - 128 / 3}"
        for unit, name in enumerate(NAMES)
        for at in (2, 0, 1)
        for x, y in [STEPS[at, unit]]
    ]
    text = "\n".join(["Our show", "", "PLAYER;Set;Counts;x (steps);y (steps)", *rows])
    (path := path / "show.csv").write_text(text.replace(".", ","))
    return path


WRITERS = [lambda path: shw(path, True), lambda path: shw(path, False), dots, table]


@pytest.mark.parametrize("write", WRITERS)
def test_names_sets_and_counts_are_carried(scene, tmp_path, write):
    made = scene.muster.import_drill(write(tmp_path))
    assert made.unit_names == NAMES and made.limits["drill"] and scene.muster.venue
    way = on_counts(made)
    assert len(way) == 21
    close(way[[0, 4, 8, 20]], [DOTS[0], DOTS[:2].mean(0), *DOTS[1:]], 1e-3)
    assert made.import_notes
    if write is dots:
        assert scene.muster.tempos == [(1, 150), (9, 100)] and "midsets" in made.import_notes[0]
        assert [cue.name for cue in made.cues] == ["Page 0", "Page 1", "Page 1A"]
        assert [role.name for role in made.roles] == ["T", "F"] and made.cues[2].notes == "Up"
    made.export_sheet(path := tmp_path / "again.csv")
    assert write is not dots or ",1A,12," in path.read_text("utf-8-sig")
    close(on_counts(scene.muster.import_drill(path)), way, 1e-3)
    path.write_text(path.read_text("utf-8-sig").replace("x [m],y [m]", "a,b"))
    close(on_counts(scene.muster.import_drill(path)), way, 1e-3)


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_that_is_cut_short_changes_nothing(scene, tmp_path, write):
    path, before = write(tmp_path), census()
    path.write_bytes(path.read_bytes()[: 57 if write is table else -150])
    with pytest.raises(ValueError, match=path.name):
        scene.muster.import_drill(path)
    assert census() == before and scene.muster.venue is None


def test_rows_of_a_trajectory_can_be_joined_by_straight_lines(tmp_path):
    (path := tmp_path / "rows.csv").write_text("name,t,x,y,z\nA,0,0,0,0\nA,2,8,0,0\nA,4,8,4,0\n")
    new("Other")
    made = bpy.context.scene.muster.import_trajectories(path, straight=True)
    close(made.sample([13, 49, 61]).positions[:, 0, :2], [(2, 0), (8, 0), (8, 1)])
