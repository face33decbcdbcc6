"""Match units to slots with the least sum of squared travel.

In such a match every two units satisfy (a1 - a2) . (b1 - b2) >= 0. Moving in step along straight
lines, they therefore never come nearer than the smaller of the two spacings / sqrt(2).
"""

from .repair import disjoint_pairs
from .solve import optimal_assignment, solve

__all__ = ["disjoint_pairs", "optimal_assignment", "solve"]
