"""How many seeds the sweeps run: a quick share, or as many times more as MUSTER_SWEEP says."""

import os


def seeds(quick):
    first = int(os.environ.get("MUSTER_FIRST_SEED", "0"))
    return range(first, first + round(quick * float(os.environ.get("MUSTER_SWEEP", "1"))))
