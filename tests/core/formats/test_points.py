import numpy as np
import pytest
from measures import close

from muster.core.base.errors import MusterError
from muster.core.formats.points import read_points
from muster.core.kinds.layouts.listed import table

POINTS = [(1.5, -2, 3), (4, 5.25, 6), (7, 8, 1234.5)]
CLEAN = "x,y,z\n1.5,-2,3\n4,5.25,6\n7,8,1234.5\n"
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text):
    return read_points(text if isinstance(text, bytes) else text.encode(), "shape.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        EUROPEAN,
        EUROPEAN.partition("\n")[2],
        EUROPEAN.replace("1234", "1.234"),
        EUROPEAN.replace(";", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,,,\n"),
        CLEAN.replace("1234.5", '"1,234.5"').replace("-", "\u2212"),
        "sep=;\n" + EUROPEAN,
        "Show 12, final\nExported 2026-01-05\n\n" + CLEAN,
        "My show,,\n" + BODY,
        "# made by hand\n" + CLEAN + "# end\n",
        CLEAN.upper(),
        "# " + CLEAN,
        "# " + CLEAN.replace(",", " "),
        "x [m] y (m) z [m]\n" + BODY.replace(",", " "),
        "# x y z\n1 1.5 -2 3\n2 4 5.25 6\n3 7 8 1234.5",
        "x,y,z,name\n" + BODY + "12.5,11.25,1243.5,Total\n",
        "x [m],Y (m),z_m\n" + BODY,
        "Position X,Position Y,Position Z\n" + BODY,
        "x [cm],y [m],z [m]\n150,-2,3\n400,5.25,6\n700,8,1234.5",
        "z,note,y,x\n3,a,-2,1.5\n6,,5.25,4\n1234.5,b,8,7",
        'x,y,z\n"1,5",-2,3\n4,"5,25",6\n7,8,"1234,5"',
        ",x,y,z\n0,1.5,-2,3\n1,4,5.25,6\n2,7,8,1234.5",
        CLEAN.replace("4,5", "x,y,z\n4,5", 1).replace("123x,y,z\n", "123"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_points(text):
    points = read(text)["positions"]
    assert points.shape == (3, 3)
    close(points, POINTS)


@pytest.mark.parametrize("header", ["Name,x_m,y_m,z_m,Red,Green,Blue\n", ""])
@pytest.mark.parametrize("names", [("Drone 1", "Drone 2"), ("1", "2")])
def test_skybrush_formation(header, names):
    content = read(f"{header}{names[0]},1,2,3,255,0,51\n{names[1]},4,5,6,0,255,0\n")
    assert tuple(content["names"]) == names
    close(content["positions"], [(1, 2, 3), (4, 5, 6)])
    close(content["colors"], [(1, 0, 0.2, 1), (0, 1, 0, 1)])


@pytest.mark.parametrize("header", ["x,y,name,color\n", ""])
def test_flat_points_with_names_and_hex_colors(header):
    content = read(f"{header}1,2,a,#ff8000\n3,4,b,#00F\n")
    close(content["positions"], [(1, 2, 0), (3, 4, 0)])
    close(content["colors"], [(1, 0.2159, 0, 1), (0, 0, 1, 1)], 1e-4)
    assert list(content["names"]) == ["a", "b"]


@pytest.mark.parametrize("header", ["dataset,x,y\n", "figure,x,y\n", "name,x,y\n", ""])
def test_a_text_column_names_the_shapes(header):
    content = read(f"{header}cat,0,0\ndog,1,1\nCAT.,2,2\ndog,3,3\ncat,4,4\n")
    close(table(None, path=content, group="Dog").positions[:, 0], [1, 3])
    with pytest.raises(MusterError, match="one of: cat, dog"):
        table(None, path=content)
    with pytest.raises(MusterError, match="Unknown group 'cow'"):
        table(None, path=content, group="cow")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y\n1,2\n3,abc\n", "line 3: y 'abc' is not a number"),
        ("x,y\n1,2\n\n3,\n", "line 4: y is empty"),
        ("1,abc\n3,4\n5,6\n", "line 1: y 'abc'"),
        ("x,y\n1,nan\n", "line 2: y 'nan' is not a finite"),
        ("x,y\n1,5,2,5\n", "line 2: 4 values where 2"),
        (
            "x [mm];y [mm]\n1.250;2\n500;12.000\n",
            "line 2: x '1.250' could be a decimal or thousands",
        ),
        ("x;y\n1,5;2\n1.234;2\n", "line 3: x '1.234' could be a decimal or thousands"),
        ("x;y\n1,5;2\n1.5;2\n", "line 3: x '1.5' has another decimal mark"),
        ("Point x y z\n1 2 3\n", "line 1: 4 headings stand over rows of fewer"),
        ("x,y,x\n1,2,3\n", "line 1: there are two columns for x"),
        ("lat,lon\n1,2\n", "line 1: the header must name x and y"),
        ("1,2,3,4\n", "line 1: 4 columns of numbers"),
        ("x [furlong],y\n1,2\n", "line 1: unknown unit 'furlong'"),
        ("x,y,r,g,b\n1,2,0,300,0\n", "line 2: red, green and blue"),
        ("x,y,color\n1,2,pink\n", "line 2: color 'pink'"),
        ("x,y\n", "line 1: there are no rows"),
        ("", "no rows"),
        ("x,y,name\n1,2,caf\xe9\n".encode("latin-1"), "line 2: this is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_anything_broken_or_ambiguous_names_the_file_line_and_cause(text, words):
    with pytest.raises(MusterError, match=f"shape.csv.*{words}"):
        read(text)


def test_a_column_of_remarks_does_not_split_the_file():
    content = read("name,x,y,state\na,0,0,ok\nb,1,1,ok\nc,2,2,new\nd,3,3,new\n")
    assert [len(table(None, path=content, group=group)) for group in ("", "new")] == [4, 2]


def test_skybrush_colors_are_bytes_however_dim():
    close(read("Name,x_m,y_m,z_m,Red,Green,Blue\nA,0,0,0,1,0,0")["colors"][0, 0], 1 / 255)


def test_too_many_rows_are_refused():
    with pytest.raises(MusterError, match="limit of 1,000,000 rows"):
        read("1,2\n" * 1_000_001)


def test_a_count_thins_the_rows_and_cannot_exceed_them():
    content = {"positions": np.arange(30.0).reshape(10, 3)}
    assert len(table(4, path=content)) == 4
    with pytest.raises(MusterError, match="only 10 points"):
        table(11, path=content)


@pytest.mark.parametrize(
    "text",
    [
        "px,py,pz\n1.25,0.5,0",
        "pos_x;pos_y\n1.250;0.500",
        "PosX,PosY\n1.250,0.5",
        "px,py,x,y\n7,7,1.25,0.5",
    ],
)
def test_other_names_of_positions_and_points_that_are_surely_decimal(text):
    assert read_points(text.encode(), "t.csv")["positions"].tolist() == [[1.25, 0.5, 0]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,x,y\nT1,0,0\nT2,1,0\n\nt1,2,0", "line 5: the name 't1' is on line 2 too"),
        ("id,x,y\n7,0,0\n7,1,0", "line 3: the name '7' is on line 2"),
        ("A,0,0\nB,1,0\nB,2,0", "line 3: the name 'B' is on line 2"),
        ("shape,name,x,y\na,T,0,0\nb,T,1,0\nb,T ,2,0", "line 4: .*line 3 too, in the shape 'b'"),
    ],
)
def test_a_name_that_is_repeated_within_a_shape_is_a_message(text, words):
    with pytest.raises(MusterError, match=f"shape.csv, {words}"):
        read(text)


def test_names_may_be_empty_and_may_come_again_in_another_shape():
    content = read("shape,name,x,y\na,T,0,0\na,,1,0\na,,2,0\nb,T,3,0")
    assert content["names"].tolist() == ["T", "", "", "T"]
