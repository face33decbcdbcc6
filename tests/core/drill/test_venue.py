import random

import numpy as np
import printed_sheets
import pytest
from measures import close
from printed_sheets import FRONT, STEP

from muster.core.drill.venue import VENUES, step_size
from muster.core.drill.venue_settings import venue_from


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ((-22, 32), "Side 1: 2 steps inside 35 yd ln, 4 steps behind front hash"),
        ((0.1, 28.1), "On 50 yd ln, On front hash"),
        ((4.1, 14), "Side 2: 4 steps outside 50 yd ln, 14 steps behind front sideline"),
        ((-12, 42.05), "Side 1: 4 steps outside 45 yd ln, 14 steps behind front hash"),
        ((81, 55), "Side 2: 1 step outside 0 yd ln, 1 step in front of back hash"),
    ],
)
def test_a_place_is_rounded_first_and_a_tie_goes_to_the_middle_or_the_front(steps, words):
    assert str(VENUES["high_school"].place(steps[0] * STEP, FRONT + steps[1] * STEP)) == words


@pytest.mark.parametrize("kind", VENUES)
@pytest.mark.parametrize("true_hashes", [False, True])
def test_words_lead_back_to_their_place(kind, true_hashes):
    dice, venue = random.Random(kind), venue_from(kind, {"true_hashes": true_hashes})
    depths = {name: (at - FRONT) / STEP for name, at in venue.depth_lines}
    for _ in range(200):
        point = [dice.uniform(-1.2, 1.2) * each for each in venue.bounds[2:]]
        place = venue.place(*point)
        close(venue.point(str(place)), place.point, 1e-9)
        close(place.point, point, venue.step / 8 + 1e-6)
        if venue.hashes:
            close(printed_sheets.point(str(place), depths), place.point, 1e-9)


def test_the_painted_hashes_and_a_step_size():
    steps = [(np.array(VENUES[kind].hashes) - FRONT) / STEP for kind in list(VENUES)[:3]]
    close(steps, [(28.44, 56.89), (32, 53.33), (37.73, 47.6)], 0.005)
    assert step_size(STEP) == "8.0 to 5"


@pytest.mark.parametrize(
    ("words", "steps"),
    [
        ("Side 1: 3/4 step inside 30 yd ln", -31.25),
        ("side 2 1 1/2 steps outside the 30 yard line", 33.5),
        ("Side 2: 1½ steps inside goal line", 78.5),
        ("SIDE 1: on 35", -24),
        ("Side 2: .5 outside 50", 0.5),
    ],
)
def test_other_ways_to_say_a_place(words, steps):
    close(VENUES["nfl"].point(words)[0], steps * STEP)


@pytest.mark.parametrize(
    "words",
    [
        "Side 1: -3 steps inside 30 yd ln",
        "3 steps behind front hash (college)",
        "",
        "1/0 behind front hash",
    ],
)
def test_words_that_are_left_over_are_refused(words):
    with pytest.raises(ValueError, match="no place"):
        VENUES["nfl"].point(words)
