"""How many seeds the sweeps run: a quick share, or as many times more as MUSTER_SWEEP says."""

import os


def seeds(quick):
    return range(round(quick * float(os.environ.get("MUSTER_SWEEP", "1"))))
