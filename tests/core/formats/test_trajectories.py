import io
import zipfile

import numpy as np
import pytest
from measures import close
from scipy.interpolate import CubicSpline

from muster.core.base.errors import MusterError
from muster.core.formats import archives
from muster.core.formats.trajectories import member_names, read_trajectories
from muster.core.geometry.tracks import Tracks

BODY = "0,1,2,3,255,0,1\n250,4,5,6,0,0,1\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


WHOLE = zipped({"a.csv": BODY * 50})


def test_a_zip_with_folders_stray_files_and_every_header():
    members = {
        "show/": "",
        "show/Drone 10.csv": "Time_msec,x_m,y_m,z_m,Red,Green,Blue\n" + BODY,
        "show/Drone 2.CSV": "Time [msec],x [m],y [m],z [m],Red,Green,Blue\r\n" + BODY,
        "Drone 1.csv": BODY,
        "__MACOSX/show/._Drone 2.csv": "\0\1",
        "show/.DS_Store": "\0",
        "readme.txt": "Hello",
    }
    content = read_trajectories(zipped(members), "show.zip")
    assert content["names"].tolist() == ["Drone 1", "Drone 2", "Drone 10"]
    close(content["times"], [0, 0.25] * 3)
    close(content["colors"], [(255, 0, 1), (0, 0, 1)] * 3)


@pytest.mark.parametrize(
    "text",
    [
        "id,x[m],y[m],z[m],t[s]\nb,1,0,0,0.5\na,2,0,0,0\nb,3,0,0,0",
        "Show\nDrone;Time (ms);X;Y\nb;500;1,0;0\na;0;2;0\nb;0;3;0",
    ],
)
def test_a_long_table_in_any_order(text):
    content = read_trajectories(text.encode(), "long.csv")
    close(np.c_[content["times"], content["positions"][:, 0]], [(0, 2), (0, 3), (0.5, 1)])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({"a.csv": BODY})[:-30], "damaged"),
        (WHOLE[:40] + bytes(8) + WHOLE[48:], "damaged"),
        (zipped({"a.txt": BODY}), "no CSV"),
        (zipped({"a/d.csv": BODY, "b/d.csv": BODY}), "two files for the unit 'd'"),
        (zipped({"a.csv": BODY + "500,x,0,0,0,0,0"}), "a.csv, line 3: x 'x'"),
        (b"id,t,x,y\n1,0,0,0\n1,0,5,5", "line 3: this unit is in two places"),
        (b"id,t,x,y\n1,0,0,0\n1,250,5,5", "seconds or milliseconds"),
        (b"x,y\n1,2", "must name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_say_why(data, words):
    with pytest.raises(MusterError, match=words):
        read_trajectories(data, "show")


def test_a_zip_that_unpacks_past_the_limit_is_refused_unread(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(MusterError, match="1 MB unpacked"):
        read_trajectories(zipped({"a.csv": "x" * (2 << 20)}), "show.zip")


def test_member_names_are_safe_and_unique():
    names = member_names(
        ["../../etc", "a", "A", "a", "CON", "C:\\x", "", "Drone 1.5", *["same"] * 30]
    )
    assert len({name.casefold() for name in names}) == len(names)
    assert not any(part in name for name in names for part in ("/", "\\", ":", "../"))
    assert names[1:8] == [
        "a.csv",
        "A (2).csv",
        "a (3).csv",
        "_CON.csv",
        "C__x.csv",
        "Unit.csv",
        "Drone 1.5.csv",
    ]


def test_tracks_are_the_cubic_splines_through_their_samples():
    random = np.random.default_rng(0)
    times = [np.cumsum(random.uniform(1, 3, size)) for size in (2, 9, 5)]
    # They go one way on each axis. Where they turn, a spline would overshoot, and is held back.
    ways = [np.diff(t, prepend=0)[:, None] * random.uniform(0.8, 1.2, (len(t), 3)) for t in times]
    places = [np.cumsum(each, axis=0) * (1, -2, 0.5) for each in ways]
    content = {
        "sizes": np.array([2, 9, 5]),
        "times": np.concatenate(times),
        "positions": np.concatenate(places),
        "colors": np.zeros((16, 3)),
    }
    tracks = Tracks(content)
    for second in np.linspace(0, 25, 40):
        expected = [
            CubicSpline(t, p, bc_type="clamped")(np.clip(second, t[0], t[-1]))
            for t, p in zip(times, places, strict=True)
        ]
        close(tracks.at(second)[0], expected)


def test_spellings_of_one_name_are_one_unit():
    table = "id,t,x,y\nZo\u00eb,0,0,0\nZOE\u0308,1,1,0\nzo\u00eb.,2,2,0\nA,0,5,5\na,0,6,6\n"
    content = read_trajectories(table.encode(), "show.csv")
    assert dict(zip(content["names"], content["sizes"], strict=True)) == {
        "A": 1,
        "a": 1,
        "Zo\u00eb": 3,
    }
