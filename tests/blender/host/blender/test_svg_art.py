"""One small file for each feature of SVG. Each is a white page of 24 with something on it."""

import base64
import socket

import bpy
import numpy as np
import pytest
from measures import close, nearest_distances
from scenes import new
from sweeps import first_case, seeds

RED, BLUE, WHITE, BLACK = (1, 0, 0), (0, 0, 1), (1, 1, 1), (0, 0, 0)
PAGE = '<rect width="24" height="24" fill="#fff"/>'
SQUARE = '<rect x="6" y="6" width="12" height="12"'


def poses_of(folder, body, count=900, attributes='viewBox="0 0 24 24"', **settings):
    path = folder / "art.svg"
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{body}</svg>', "utf-8")
    poses = new("A", "svg", count=count, path=path, **settings).sample([1])
    return poses.positions[0, :, :2], poses.colors[0, :, :3]


def red_png(folder):
    image = bpy.data.images.new("Red", 4, 4)
    image.pixels = [1, 0, 0, 1] * 16
    image.save(filepath=str(folder / "red.png"))
    return folder / "red.png"


def in_square(x, y):
    return np.maximum(abs(x), abs(y)) - 6


def in_frame(x, y):
    return np.abs(in_square(x, y)) - 2


# The markup, and a distance that is negative where the page is red.
FEATURES = {
    "stroke width": (f'{SQUARE} fill="none" stroke="red" stroke-width="4"/>', in_frame),
    "stroke and fill": (f'{SQUARE} fill="#fff" stroke="red" stroke-width="4"/>', in_frame),
    "evenodd": ('<path d="M4 4h16v16H4zM8 8h8v8H8z" fill="red" fill-rule="evenodd"/>', in_frame),
    "crossing": ('<path d="M6 6h9v12H6zM9 6h9v12H9z" fill="red"/>', in_square),
    "clip": (
        f'<clipPath id="c">{SQUARE}/></clipPath><circle r="99" fill="red" clip-path="url(#c)"/>',
        in_square,
    ),
    "mask": (
        f'<mask id="m">{SQUARE} fill="#fff"/></mask><circle r="99" fill="red" mask="url(#m)"/>',
        in_square,
    ),
    "hsl and selectors": (
        f"<style>g > rect:first-child {{fill: hsl(0, 100%, 50%)}}</style><g>{SQUARE}/></g>",
        in_square,
    ),
    "symbol": (
        '<symbol id="s" viewBox="0 0 1 1"><rect width="1" height="1" fill="red"/></symbol>'
        '<use href="#s" x="6" y="6" width="12" height="12"/>',
        in_square,
    ),
    "marker": (
        f'<marker id="m" overflow="visible">{SQUARE} fill="red"/></marker>'
        '<path d="M0 0h1" marker-start="url(#m)"/>',
        in_square,
    ),
    "gradient": (
        '<linearGradient id="g"><stop offset=".5" stop-color="red"/>'
        '<stop offset=".5" stop-color="#fff"/></linearGradient>'
        '<rect x="6" y="6" width="24" height="12" fill="url(#g)"/>',
        in_square,
    ),
    "wide gamut": (
        f'{SQUARE} style="fill:red;fill:color(display-p3 1 0 0);opacity:1"/>',
        in_square,
    ),
    "variable": (f'<style>svg {{--a: red}}</style>{SQUARE} fill="var(--a, blue)"/>', in_square),
    "opacity": (f'{SQUARE} fill="red"/><circle r="99" fill="blue" opacity="0"/>', in_square),
}


def assert_red_within(distance, points, colors):
    inside = distance(*points.T)
    assert (inside < -0.5).sum() > 100
    close(colors[inside < -0.5], RED, 0.02)
    close(colors[inside > 0.5], WHITE, 0.02)


@pytest.mark.parametrize("feature", FEATURES)
@first_case
def test_the_ink_is_where_a_viewer_shows_it(tmp_path, feature):
    body, distance = FEATURES[feature]
    assert_red_within(distance, *poses_of(tmp_path, PAGE + body, size=23.6))


def test_an_embedded_picture_shows(tmp_path):
    data = base64.b64encode(red_png(tmp_path).read_bytes()).decode()
    body = f'<image x="6" y="6" width="12" height="12" href="data:image/png;base64,{data}"/>'
    assert_red_within(in_square, *poses_of(tmp_path, PAGE + body, size=23.6))


@pytest.mark.parametrize("text", ["I", "\u05d5"])
def test_text_shows_in_a_font_that_no_system_has(tmp_path, text):
    points, _ = poses_of(tmp_path, f'<text x="5" y="20" font-family="None Such">{text}</text>', 99)
    assert np.ptp(points[:, 1]) > 2 * np.ptp(points[:, 0])


def test_no_other_file_and_no_address_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = socket.create_server(("127.0.0.1", 0))
    address = f"http://127.0.0.1:{server.getsockname()[1]}/red.png"
    image = '<image width="24" height="24" href="{}"/>'.format
    for link in (red_png(tmp_path), "red.png", red_png(tmp_path).as_uri(), address):
        with pytest.raises(ValueError, match=r"art.svg: it links to the picture"):
            poses_of(tmp_path, PAGE + image(link))
        close(poses_of(tmp_path, image(link) + PAGE, 20)[1], WHITE)
    inner = f'<svg xmlns="http://www.w3.org/2000/svg">{image(red_png(tmp_path))}</svg>'
    nested = image(f"data:image/svg+xml;base64,{base64.b64encode(inner.encode()).decode()}")
    close(poses_of(tmp_path, PAGE + nested, 20)[1], WHITE)
    server.setblocking(False)
    with server, pytest.raises(BlockingIOError):
        server.accept()


def test_too_many_shapes_are_refused_also_by_way_of_uses(tmp_path):
    doubling = "".join(
        f'<g id="a{at + 1}">' + f'<use href="#a{at}"/>' * 2 + "</g>" for at in range(60)
    )
    for body in ('<circle r="1"/>' * 20_001, f'<circle id="a0" r="1"/>{doubling}'):
        with pytest.raises(ValueError, match="over the limit of 20,000 shapes"):
            poses_of(tmp_path, body)


def test_black_lights_up_only_where_it_is_all_there_is(tmp_path):
    close(poses_of(tmp_path, f'{SQUARE} fill="#231f20"/>', 50)[1], WHITE)
    points, colors = poses_of(tmp_path, f'{SQUARE}/><path d="M0 6h6v12H0z" fill="red"/>', size=18)
    close(colors[points[:, 0] > -2.5], BLACK)
    close(colors[points[:, 0] < -3.5], RED)


@pytest.mark.parametrize("fill", ["#fff", "url(#g)"])
def test_the_background_can_be_left_out(tmp_path, fill):
    backdrop = (
        '<linearGradient id="g"><stop stop-color="#8f8"/><stop offset="1" stop-color="#fff"/>'
    )
    backdrop += f'</linearGradient><rect width="24" height="24" rx="4" fill="{fill}"/>'
    points, colors = poses_of(
        tmp_path, backdrop + FEATURES["evenodd"][0], size=16, background=False
    )
    assert in_frame(*points.T).max() < 0.2
    close(colors, RED)


@pytest.mark.parametrize(
    "attributes",
    ["", 'viewBox="-500 -500 1000 1000"', 'width="210mm" height="297mm" viewBox="-9,-9,210,297"'],
)
def test_a_small_logo_on_any_page_is_sharp(tmp_path, attributes):
    body = '<circle r="3" fill="blue"/>'
    points, colors = poses_of(tmp_path, body, 200, attributes, filled=False, size=6)
    close(np.hypot(*points.T), 3, 0.02)
    close(colors, BLUE)


@pytest.mark.parametrize("seed", seeds(6))
def test_outlines_and_line_art_keep_to_a_star_and_its_corners(tmp_path, seed):
    random = np.random.default_rng(seed)
    tips, count = int(random.integers(4, 8)), int(random.integers(60, 400))
    angles = random.uniform(0, 6) + np.arange(2 * tips) * np.pi / tips
    corners = np.c_[np.cos(angles), np.sin(angles)] * np.resize([10, 3.5], 2 * tips)[:, None]
    corners -= (corners.min(0) + corners.max(0)) / 2
    scale = (1, 0.1, 7)[seed % 3]
    listed = " ".join(map(str, ((corners * (1, -1) + 12) / scale).ravel()))
    paint = f'fill="none" stroke="red" stroke-width="{random.uniform(0.01, 1.5) / scale}"'
    body = f'<polygon points="{listed}" transform="scale({scale})" {paint * (seed % 2)}/>'
    size = np.ptp(corners, axis=0).max()
    points, _ = poses_of(tmp_path, body, count, filled=bool(seed % 2), size=size)
    line = np.linspace(corners, np.roll(corners, 1, axis=0), 200).reshape(-1, 2)
    assert np.linalg.norm(points[:, None] - line, axis=2).min(1).max() < 0.2
    assert np.linalg.norm(points[:, None] - corners, axis=2).min(0).max() < 0.3
    gaps = nearest_distances(points)
    assert gaps.min() > 0.4 * np.median(gaps)


def test_line_art_keeps_its_dots(tmp_path):
    body = '<path d="M2 12h14M22 12h.01" stroke="#000" stroke-width="2" stroke-linecap="round"/>'
    points, _ = poses_of(tmp_path, body, 30, size=20)
    close(points[:, 1], 0, 0.05)
    assert (points[:, 0] > 4.2).sum() == 1


@pytest.mark.parametrize("count", [60, 100, 170])
def test_a_stroke_beside_a_fill_gets_even_steps_along_its_middle(tmp_path, count):
    ring = '<circle cx="12" cy="12" r="11" fill="none" stroke="#000" stroke-width=".9"/>'
    points, _ = poses_of(tmp_path, ring + '<circle cx="12" cy="12" r="3"/>', count, size=22)
    outer = points[np.hypot(*points.T) > 5]
    close(np.hypot(*outer.T), 11, 0.1)
    assert np.ptp(gaps := nearest_distances(outer)) < 0.1 * gaps.mean() and len(outer) < 0.9 * count


def test_strokes_that_lie_side_by_side_are_an_area(tmp_path):
    row, column = np.nonzero(np.random.default_rng(0).random((24, 24)) < 0.5)
    modules = "".join(f"M{x} {y + 0.5}h1" for x, y in zip(column, row, strict=True))
    points, _ = poses_of(tmp_path, f'<path d="{modules}" stroke="#000"/>', 2000, size=24)
    assert (np.abs(points[:, 1] % 1 - 0.5) > 0.2).mean() > 0.4
