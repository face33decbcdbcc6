import tracemalloc

import numpy as np
import pytest
from building import behavior, block, cue, moving, role, sample, show
from hypothesis import given
from hypothesis import strategies as st
from measures import close, closest_approach, spacing

from muster.core.base.signals import Signal
from muster.core.base.work import finish
from muster.core.checks.approach import closest_approaches
from muster.core.checks.cues import cue_findings
from muster.core.checks.instant import instant
from muster.core.checks.motion import check_motion
from muster.core.checks.report import Report
from muster.core.checks.subjects import Subject
from muster.core.formats.reports import page
from muster.core.model.limits import Limits
from muster.core.model.playback import Playback


def check(formation, start=0, end=20, others=(), **limits):
    playback = Playback(start, end, formation.snapshot.fps)
    report, limits = Report("A"), Limits(**limits)
    subjects = [
        Subject("A", formation, limits, report, playback),
        *(Subject("B", other, Limits(), None, playback) for other in others),
    ]
    finish(check_motion(subjects, start, end))
    return report


def crossing(duration=5, **values):
    return show(
        cue("custom", points=[(-5, 0), (0, -5)]),
        cue(
            "custom",
            0,
            duration,
            points=[(5, 0), (0, 5)],
            assignment="index",
            easing="linear",
            **values,
        ),
    )


def test_a_collision_between_frames_is_found():
    report = check(crossing(), 0, 5)
    (finding,) = report.findings
    assert (finding.code, finding.units, report.ok) == ("overlap", (0, 1), False)
    close([report.min_distance, finding.value, finding.frame], [0, 0, 2.5])


@given(
    st.integers(2, 60),
    st.integers(0, 2**31),
    st.floats(0.3, 30),
    st.sampled_from(["linear", "smooth"]),
    st.sampled_from([0, 9]),
)
def test_the_closest_approach_matches_brute_force(count, seed, duration, easing, depth):
    a, b = np.random.default_rng(seed).random((2, count, 3)) * (30, 30, depth)
    formation = show(
        cue("custom", points=a),
        cue("custom", 1.3, duration, points=b, assignment="index", easing=easing),
    )
    close(check(formation, 0, 35).min_distance, closest_approach(a, b), 1e-6)


@given(st.integers(0, 1000))
def test_curved_motion_matches_dense_sampling(seed):
    formation = show(
        cue("poisson", count=12, seed=seed),
        behaviors=(
            behavior("noise", seed=seed, frequency=2, size=0.7),
            behavior("rotate", speed=6),
        ),
    )
    dense = min(map(spacing, sample(formation, np.arange(0, 8.001, 0.02)).positions))
    close(check(formation, 0, 8).min_distance, dense, 0.005)


def test_a_fast_spin_is_no_collision():
    report = check(show(cue("grid"), behaviors=(behavior("rotate", speed=20),)), min_distance=0.99)
    assert report.ok and report.min_distance > 0.99


def test_speeds_acceleration_turn_rate_and_altitude():
    formation = show(
        cue("line", count=1),
        cue("line", 24, 240, offset=(30, 40, 20)),
        behaviors=(behavior("rotate", speed=2, about="middle"),),
    )
    report = check(
        formation, 0, 300, max_speed_xy=7, max_speed_z=3.1, max_altitude=19, max_turn_rate=1
    )
    measured = [
        report.max_speed_xy,
        report.max_speed_z,
        report.max_acceleration,
        report.max_altitude,
        report.max_turn_rate,
    ]
    close(measured, [7.5, 3, 6 * np.sqrt(2900) / 100, 20, 2], 0.03)
    by_code = {finding.code: finding for finding in report.findings}
    assert sorted(by_code) == ["altitude", "speed_xy", "turn_rate"] and len(report.findings) == 3
    close([by_code["speed_xy"].frame, by_code["speed_xy"].value], [144, 7.5], 0.51)


def test_separate_violations_are_separate_findings():
    there_and_back = (cue("line", count=1), cue("line", 0, offset=(9, 0, 0)), cue("line", 500, 5))
    findings = check(show(*there_and_back), 0, 600, max_speed_xy=5).findings
    assert [finding.frame // 10 for finding in findings] == [0, 50] and findings[
        1
    ].value > findings[0].value


def test_units_below_the_floor_and_hidden_spares_are_left_out_but_holding_roles_count():
    assert (
        check(crossing(), use_floor=True, floor=0.1).ok
        and not check(crossing(), use_floor=True, floor=0).ok
    )
    assert check(show(cue("grid"), cue("grid", count=9)), 10, 20).ok
    roles = (role("A", count=1), role("B", count=1))
    through = show(cue("line", count=2), cue("custom", points=[(5, 0)], roles="A"), roles=roles)
    close(check(through).min_distance, 0)


def test_other_formations_and_obstacles():
    runner = show(cue("line", count=2), anchor=moving((0, (0.5, 30.3)), (10, (0.5, -30))))
    (finding,) = check(runner, others=[show(cue("line", count=1, offset=(1, 0, 0)))]).findings
    assert finding.units == (1,) and "A 1 and B 0" in finding.message
    close(finding.frame, 5.025, 1e-3)
    walled = show(
        cue("line", count=2),
        anchor=moving((0, (0, 33)), (10, (0, -30))),
        obstacles=[block((-5, 0), (5, 0.1))],
    )
    assert [finding.code for finding in check(walled).findings] == ["obstacle", "momentum"]


def test_memory_does_not_grow_with_the_frames():
    def peak(frames):
        formation = show(cue("grid", count=400), behaviors=(behavior("wave"),))
        tracemalloc.start()
        check(formation, 0, frames, max_speed_z=0.1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(1600) < 1.2 * peak(200)


def test_cue_findings():
    cues = [
        cue("custom", points=[(0, 0), (0, 0)]),
        cue("ring", 5),
        cue("line", 10),
        cue("grid", 245),
        cue("grid", trigger="arrival"),
    ]
    codes = [finding.code for finding in cue_findings(show(*cues), Playback(0, 250))]
    assert codes == ["coincident_slots", "cue_overlap", "cue_outside_range", "cue_never_starts"]


@pytest.mark.parametrize(
    ("limits", "breaking"),
    [
        ({}, []),
        ({"min_distance": 2}, [0, 1]),
        ({"max_speed_xy": 40}, [0, 1]),
        ({"max_speed_z": 1}, []),
    ],
)
def test_the_figures_of_one_frame(limits, breaking):
    now = instant(crossing(), 2, Limits(**limits), Playback(0, 250))
    close([now.distance, now.speed], [np.sqrt(2), 48])
    assert now.pair == (0, 1) and now.breaking.tolist() == breaking


def test_the_page_is_self_contained_and_keeps_names_as_text():
    report = check(crossing(), min_distance=1, max_altitude=5)
    report.formation = report.findings[0].message = "<script>alert(1)</script>"
    html = page([report])
    assert "<script" not in html and html.count("&lt;script&gt;") == 2
    assert "http" not in html and html.count("<svg") >= 4 and "limit 5 m" in html


@given(st.integers(0, 1000), st.integers(1, 5))
def test_a_few_fast_units_among_slow_ones_match_brute_force(seed, fast):
    random = np.random.default_rng(seed)
    a = random.random((150, 3)) * (40, 40, 3)
    b = a + random.normal(0, 0.05, a.shape)
    b[:fast] = random.random((fast, 3)) * (40, 40, 3)
    found = closest_approaches(np.array([a.T, b.T]), np.ones((1, 150), bool))
    close(found.distance, closest_approach(a, b), 1e-9)


def codes(report):
    return [finding.code for finding in report.findings]


@pytest.mark.parametrize("speed", [0, 1.5, 12])
def test_a_jump_is_found_and_a_sudden_start_is_none(speed):
    def place(leap):
        return moving(
            (5, (0, 0)),
            (10.4, (0, -speed * 0.225)),
            (10.5, (leap, -speed * 0.23)),
            (20, (leap, -speed * 0.625)),
        )

    sudden = codes(check(show(cue("grid"), anchor=place(0), keep_apart="on")))
    assert {*sudden} == ({"momentum"} if speed else set())
    (jump,) = check(show(cue("grid"), anchor=place(0.8 + speed / 6), keep_apart="on")).errors
    assert (jump.code, jump.severity, jump.frame) == ("jump", "error", 11)
    assert check(show(cue("grid"), anchor=place(9))).ok


@pytest.mark.parametrize("offset", np.linspace(0, 1.4, 4))
@pytest.mark.parametrize("wall_moves", [False, True])
def test_a_pass_through_a_thin_wall_between_frames(offset, wall_moves):
    board, fast = block((0, -9), (0.01, 9)), moving((0, (offset - 15, 0)), (20, (offset + 15, 0)))
    wall = (
        Signal(lambda frame: board.transformed(fast(frame)), fast.describe) if wall_moves else board
    )
    settings = {"obstacles": [wall], "keep_apart": "off", "anchor": None if wall_moves else fast}
    found = check(show(cue("grid", count=1), **settings)).findings
    assert ("obstacle", "keep_apart") in [(each.code, each.fix) for each in found]


def test_a_fast_unit_that_skims_a_wall_does_not_touch_it():
    skims = moving((0, (0.275, -5)), (20, (0.275, 5)))
    formation = show(
        cue("grid", count=1), anchor=skims, obstacles=[block((-1, -3), (0, 3))], keep_apart="off"
    )
    assert not codes(check(formation))


@pytest.mark.parametrize(("count", "away"), [(1, 0.7), (1, 90), (25, 4.7)])
def test_the_least_distance_may_be_to_another_formation(count, away):
    other = show(cue("grid", count=count), at=(away, 0))
    close(check(show(cue("grid", count=count)), others=[other]).min_distance, away - count**0.5 + 1)


@pytest.mark.parametrize(("radius", "overlaps"), [(0.7, False), (0.8, True)])
def test_each_role_overlaps_by_its_own_radius(radius, overlaps):
    points = [(0, 0, 0), (1, 0, 0), (9, 0, 0), (9.6, 0, 0)]
    formation = show(cue("custom", points=points), roles=(role("Horse", unit_radius=radius),))
    assert [each.units for each in check(formation).findings] == [(0, 1)] * overlaps
