"""How much of the long tests runs: a quick share, or all with `tools/test.py --all`.

MUSTER_SWEEP multiplies the seeds of every sweep.
"""

import os

import pytest

RUNS_ALL = bool(os.environ.get("MUSTER_ALL"))
long = pytest.mark.skipif(not RUNS_ALL, reason="long")
# Of a slow test with several cases, the quick run takes the first.
first_case = pytest.mark.first_case


def seeds(quick):
    return range(max(round(quick * float(os.environ.get("MUSTER_SWEEP", "1"))), 1))


def share_of(cases, every):
    """The cases of a long test, of which the quick run takes one in so many."""
    return list(cases)[:: 1 if RUNS_ALL else every]


def long_ones(cases, *slow):
    """The cases, of which the quick run leaves some out."""
    return [pytest.param(case, marks=[long] * (case in slow)) for case in cases]
