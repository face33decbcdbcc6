"""Read and walk a printed coordinate sheet as a player would. It shares no code with Muster."""

import re

import numpy as np
import pypdf

STEP = 0.5715
FRONT = -80 * 0.3048


def texts(path):
    """For each page, the x, y, size and text of all that is printed."""
    for page in pypdf.PdfReader(path).pages:
        found = []

        def visit(text, _, matrix, _font, size, found=found):
            if text.strip():
                found.append((matrix[4], matrix[5], size, text.strip()))

        page.extract_text(visitor_text=visit)
        yield found


def lines(path):
    for page in pypdf.PdfReader(path).pages:
        for line in page.extract_text(extraction_mode="layout").splitlines():
            if cells := [each for each in re.split(r"\s{2,}", line.strip()) if each]:
                yield " | ".join(cells)


def point(words, depths):
    """In metres, on a football field."""
    across = re.search(r"(?:Side (\d): )?(?:On|([\d.]+) steps? (\w+)) (\d+) yd ln", words)
    along = re.search(rf"(?:On|([\d.]+) steps? (behind|in front of)) ({'|'.join(depths)})", words)
    x = (50 - int(across[4])) * 1.6 + float(across[2] or 0) * (1 if across[3] == "outside" else -1)
    y = depths[along[3]] + float(along[1] or 0) * (1 if along[2] == "behind" else -1)
    return np.array([x * (-1 if across[1] == "1" else 1) * STEP, FRONT + y * STEP])


def walked(path, names):
    """For each name, the (counts + 1, 2) places on every count, and each count's step size."""
    every = list(lines(path))
    legend = next(each for each in every if "Steps behind" in each).split("sideline: ")[1]
    depths = {"front sideline": 0} | {
        name: float(at) for name, at in re.findall(r"(\w+ \w+) (\d+(?:\.\d+)?)", legend)
    }
    ways, sizes = {}, {}
    for line in every:
        if (first := line.split(" | ")[0]) in names:
            way, size = ways.setdefault(first, []), sizes.setdefault(first, [])
            continue
        if not re.match(r"\d", line) or not re.search("yd ln|Hold", line):
            continue
        cells = re.match(r"(?:(\d+) \| (\d+) \| )?(?:(\d+)(?:-(\d+))?(?: via)? \| )?", line)
        counts = int(cells[4] or cells[3]) - int(cells[3]) + 1 if cells[3] else int(cells[2])
        goal = point(line, depths) if "yd ln" in line else way[-1]
        way += list(np.linspace(way[-1], goal, counts + 1)[1:]) if way else [goal]
        stride = re.search(r"([\d.]+) to 5", line)
        size += [float(stride[1]) if stride else np.inf] * counts
    return {name: (np.array(way), np.array(sizes[name])) for name, way in ways.items()}
