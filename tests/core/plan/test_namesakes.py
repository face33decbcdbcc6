"""Names hold from one shape of a table to the next."""

import random

import numpy as np
import pytest
from building import cue, positions, show
from measures import close
from sweeps import seeds

from muster.core.formats.points import read_points


@pytest.mark.parametrize("seed", seeds(6))
def test_each_unit_goes_to_the_row_with_its_name(seed):
    dice, rows = random.Random(seed), {}
    everyone = [f"T{at}" for at in range(dice.randint(3, 30))]
    for shape in "abc":
        names = dice.sample(everyone, len(everyone) - (shape == "b") * dice.randint(0, 2))
        rows[shape] = {name: (dice.uniform(0, 20), dice.uniform(0, 20), 0) for name in names}
    lines = (f"{shape},{name},{x},{y}" for shape in rows for name, (x, y, _) in rows[shape].items())
    table = read_points("\n".join(["shape,name,x,y", *lines]).encode(), "drill.csv")
    pads = [cue("grid", count=len(everyone))] * (seed % 2)
    shapes = [cue("table", 20 * at, path=table, group=shape) for at, shape in enumerate(rows)]
    formation = show(*pads, *shapes)
    first = positions(formation, 15)
    for name, place in rows["a"].items():
        unit = np.linalg.norm(first - place, axis=1).argmin()
        for frame, shape in ((35, "b"), (55, "c")):
            if name in rows[shape]:
                close(positions(formation, frame)[unit], rows[shape][name])


@pytest.mark.parametrize("own", [{"keep_names": False}, {"assignment": "index"}])
def test_names_can_be_left_out_of_it(own):
    table = read_points(b"shape,name,x,y\na,T1,0,0\na,B1,4,0\nb,B1,0,6\nb,T1,4,8", "drill.csv")
    second = cue("table", path=table, group="b", **own)
    formation = show(cue("table", path=table, group="a"), second)
    close(positions(formation, 20), [(0, 6, 0), (4, 8, 0)])


def test_a_stored_table_that_repeats_a_name_still_plays():
    table = read_points(b"shape,name,x,y\na,T,0,0\na,B,4,0\nb,B,0,6\nb,T,4,8", "drill.csv")
    table["names"] = np.array(["T"] * 4)
    formation = show(*(cue("table", path=table, group=shape) for shape in "ab"))
    close(positions(formation, 20), [(0, 6, 0), (4, 8, 0)])


def test_names_in_two_files_are_not_the_same_units():
    first = read_points(b"name,x,y\nT1,0,0\nB1,4,0", "winds.csv")
    second = read_points(b"name,x,y\nB1,0,6\nT1,4,8", "drums.csv")
    formation = show(cue("table", path=first), cue("table", path=second))
    close(positions(formation, 20), [(0, 6, 0), (4, 8, 0)])
