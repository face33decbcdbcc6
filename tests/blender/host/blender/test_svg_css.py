"""Colors and non-scaling strokes, against what CSS and geometry say that they are."""

import base64
import colorsys

import numpy as np
import pytest
from measures import close
from scenes import muster, new
from sweeps import seeds

RED, BLUE, TEAL = (255, 0, 0), (0, 0, 255), (0, 128, 128)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'.format
# Red's coordinates in each space are those of the CSS specification.
COLORS = {
    "oklch(62.8% 0.2577 29.23deg)": RED,
    "OKLab(0.628 0.2249 0.1258)": RED,
    "lab(54.29 80.8 69.89)": RED,
    "LCH(54.29% 106.84 40.85)": RED,
    "color(display-p3 0.9175 0.2003 0.1386)": RED,
    "color(srgb-linear 0 0.2159 0.2159)": TEAL,
    "hsl(240deg 100% 50%)": BLUE,
    "HSL(0.1turn 80% 40%)": 255 * np.array(colorsys.hls_to_rgb(0.1, 0.4, 0.8)),
    "hwb(240 0% 0%)": BLUE,
    "rgb(0 0 255 / 100%)": BLUE,
    "light-dark(Blue, red)": BLUE,
    "color-mix(in srgb, red 20%, light-dark(blue, red))": (51, 0, 204),
    "color-mix(in hsl longer hue, red, blue)": (0, 255, 0),
    "color-mix(in srgb, currentColor, black)": (0, 64, 64),
    "var(--blue)": BLUE,
    "VAR(--none, var(--blue, red))": BLUE,
    "rgb(var(--channels) / 1)": TEAL,
    "CURRENTCOLOR": TEAL,
}


def drawn(body, attributes='width="40" height="40"'):
    """The (h, w, 4) pixels of the page, top row first."""
    art = muster("host.blender.svg_art")
    document = art.Document(SVG(attributes, body).encode(), "art.svg", art._simplify)
    (box,) = document.boxes
    with art.renderer() as pen:
        return pen.draw(document.markup(), box, (int(box[2]), int(box[3])))[::-1].astype(int)


def test_every_way_to_write_a_color_in_every_place():
    css, body = ":root {--blue: hsl(240 100% 50%); --channels: 0 128 128; color: teal}", ""
    for x, color in enumerate(COLORS):
        css += f".c{x} {{FILL: {color}}}"
        body += f'<linearGradient id="g{x}"><stop stop-color="{color}"/></linearGradient>'
        paints = (f'fill="{color}"', f'style="fill:{color}"', f'class="c{x}"', f'fill="url(#g{x})"')
        for y, paint in enumerate((*paints, f'style="--own: {color}; fill: var(--own)"')):
            body += f'<rect x="{x}" y="{y}" width="1" height="1" {paint}/>'
        body += f'<path d="M{x} 5.5h1" stroke="{color}"/>'
    pixels = drawn(f"<style>{css}</style>{body}")[:6, : len(COLORS), :3]
    close(pixels, np.array([[*COLORS.values()]] * 6), 1.5)


PAGE = '<rect width="40" height="40" {}/>'.format
INNER = SVG('viewBox="0 0 40 40"', PAGE('fill="hwb(240 0% 0%)"')).encode()


@pytest.mark.parametrize(
    "body",
    [
        '<g fill="blue">' + PAGE('fill="undefined"') + "</g>",
        '<g fill="blue">' + PAGE('fill="red" style="fill: var(--none)"') + "</g>",
        '<g style="--a: blue">' + PAGE('fill="var(--a)"') + '</g><g style="--a: red"/>',
        PAGE('style="--a: var(--b); --b: var(--a); fill: var(--a, blue)"'),
        "<defs>" + PAGE('id="a" fill="var(--a)"') + '</defs><use href="#a" style="--a: blue"/>',
        PAGE('style="color-scheme: dark" fill="light-dark(red, blue)"'),
        PAGE('fill="url(#none) hwb(240 0% 0%)"'),
        PAGE('fill="#00f icc-color(print, 1, 1, 0, 0)"'),
        "<style>@media screen {rect {fill: blue !important}} @media print {* {fill: red "
        "!important}}</style>" + PAGE('style="fill: red"'),
        f'<image width="40" height="40" href="data:image/svg+xml;base64,'
        f'{base64.b64encode(INNER).decode()}"/>',
    ],
    ids=range(10),
)
def test_the_cascade_makes_it_blue(body):
    close(drawn(body)[20, 20], (*BLUE, 255))


@pytest.mark.parametrize("color", ["rgb(from red b g r)", "rgb(0 0 calc(255))", "LinkText"])
def test_a_color_that_only_a_browser_knows_is_a_message(color):
    with pytest.raises(ValueError, match=r"^art.svg: the color .* cannot be read"):
        drawn(PAGE(f'fill="{color}"'))
    assert drawn(f"<style>.unused {{fill: {color}}}</style>" + PAGE(""))[20, 20, 3] == 255


def test_variables_that_double_without_end_are_refused():
    doubling = ";".join(f"--a{at + 1}: var(--a{at}) var(--a{at})" for at in range(30))
    with pytest.raises(ValueError, match="over the limit"):
        drawn(PAGE(f'style="--a0: red; {doubling}" fill="var(--a30)"'))


@pytest.mark.parametrize("seed", seeds(4))
def test_a_non_scaling_stroke_is_as_wide_all_round(seed):
    random = np.random.default_rng(seed)
    (wide, high), angle, width = random.uniform(1, 3, 2), random.uniform(0, 3), random.uniform(4, 9)
    shape = ('<circle r="1" {}/>', '<path d="M1 0A1 1 0 00-1 0a1 1 0 002 0z" {}/>')[seed % 2]
    shape = shape.format(('class="a"', 'vector-effect="non-scaling-stroke"')[seed // 2 % 2])
    pixels = drawn(
        "<style>.a {vector-effect: non-scaling-stroke}</style>"
        f'<symbol id="s" viewBox="-2 -2 4 4" preserveAspectRatio="none">{shape}</symbol>'
        f'<g transform="rotate({np.degrees(angle)}) scale({wide} {high})" stroke-width="{width}">'
        '<use href="#s" x="-4" y="-6" width="8" height="12" fill="blue" stroke="red"/></g>',
        'width="120" height="120" viewBox="-12 -12 24 24"',
    )
    turns = np.linspace(0, 2 * np.pi, 400)
    line = 5 * (2 * wide * np.cos(turns) + 3j * high * np.sin(turns)) * np.exp(1j * angle)
    y, x = np.indices((120, 120)) - 59.5
    beyond = np.abs((x + 1j * y)[..., None] - line).min(2) - width / 2
    close(pixels[beyond < -0.8], (*RED, 255))
    assert not pixels[beyond > 0.8, 0].any() and pixels[60, 60, 2] == 255


def test_its_dashes_do_not_scale_and_its_gradient_does():
    row = drawn(
        '<linearGradient id="g" gradientUnits="userSpaceOnUse" x2="4"><stop offset=".5" '
        'stop-color="red"/><stop offset=".5" stop-color="blue"/></linearGradient>'
        '<line x2="4" y1="10" y2="10" transform="scale(10 2)" stroke="url(#g)" stroke-width="4" '
        'stroke-dasharray="5" style="vector-effect: non-scaling-stroke"/>'
    )[20]
    close(row[:, 3], np.tile(np.repeat([255, 0], 5), 4))
    close(row[[2, 12, 22, 32], :3], [RED, RED, BLUE, BLUE])


def test_line_art_of_such_strokes_gets_slots_along_them_in_their_color(tmp_path):
    body = '<circle r="1" transform="scale(9)" vector-effect="non-scaling-stroke"/>'
    page = 'width="400" height="400" viewBox="-10 -10 20 20" fill="none" stroke="hwb(240 0% 0%)"'
    (path := tmp_path / "art.svg").write_text(SVG(page, body))
    poses = new("A", "svg", count=60, path=path, size=18).sample([1])
    close(np.linalg.norm(poses.positions[0], axis=1), 9, 0.05)
    close(poses.colors[0], (0, 0, 1, 1))
