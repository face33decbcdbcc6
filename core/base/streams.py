"""The random stream of each use of a seed. Old files depend on these numbers."""

from enum import IntEnum


class Stream(IntEnum):
    """Uses of one seed that must not go together."""

    ORDER = 1
    ASSIGNMENT = 2
    FALLOFF = 3
    MODEL = 10
    TURN = 11
    SIZE = 12
    PHASE = 13
    CASUALTY = 14
    MOMENT = 15
    TOPPLE = 16
    SPARKLE = 17
    TWINKLE = 18
    EFFECTOR = 19
    CLIP = 20
    PYRO = 21
    DISCIPLINE = 22
    FRAY = 23
