"""All sides' units on one step of a fray. Metres and seconds are those of its own clock."""

import numpy as np

from ...base.arrays import Array, columns, lengths
from ...plan.fray import ALONG_WAY, AS_SLOT, AS_YAW, Step

STEP, _TURNING = 1 / 12, 0.4
# What a unit does. One that has all but returned makes way for nobody, and leaves that to detours.
IN_RANKS, FIGHTS, FLEES, RETURNS, FALLS_IN, IS_DOWN = range(6)


def directions(yaws: Array) -> Array:
    return columns(np.cos(yaws), np.sin(yaws))


def yaws_of(ways: Array) -> Array:
    return np.asarray(np.arctan2(ways[:, 1], ways[:, 0]))


class Fighters:
    """Every array has a row for each unit. Places are level."""

    def __init__(self, places: Array, velocities: Array, radii: Array, luck: Array) -> None:
        count = len(places)
        self.places, self.velocities, self.radii, self.luck = places, velocities, radii, luck
        self.goals, self.speeds, self.pushes = places.copy(), np.ones(count), np.ones(count)
        self.doing, self.partners = np.full(count, IN_RANKS), np.full(count, -1)
        self.shares, self.yaws, self.stands = (
            np.zeros(count),
            np.zeros(count),
            np.zeros(count, bool),
        )
        # Who is there to be bumped into, and who has joined a fight and been given no place yet.
        self.solid, self.is_new = np.ones(count, bool), np.zeros(count, bool)
        # How far behind and ahead of its place each lies, once it has fallen.
        self.reaches = np.zeros((count, 2))
        self.is_leaving = np.zeros(count, bool)
        # Its least distance from its goal, the seconds since that, and how often it has given up.
        self.nearest, self.stuck, self.failures = np.zeros(count), np.zeros(count), np.zeros(count)
        # The seconds until it sets off, and the place and radius of what it gives a wide berth.
        self.waits, self.threats = np.zeros(count), np.zeros((count, 3))
        self.found, self.lost = np.full(count, -np.inf), np.full(count, -np.inf)

    def send(self, units: Array, goals: Array) -> None:
        self.goals[units], self.stands[units], self.stuck[units] = goals, False, 0
        self.nearest[units] = lengths(goals - self.places[units])
        # One that stands turns before it sets off.
        self.waits[units] = _TURNING * (lengths(self.velocities[units]) < 0.3)

    def halt(self, units: Array) -> None:
        """Have them stand where they can."""
        velocities = self.velocities[units]
        ways = velocities * (lengths(velocities) / self.pushes[units])[:, None]
        self.send(units, self.places[units] + ways)

    def part(self, units: Array) -> None:
        """End their pairs. Those who are left halt."""
        left = self.partners[units]
        self.partners[units] = self.partners[left := left[left >= 0]] = -1
        self.halt(left[~self.stands[left]])

    @property
    def opponents(self) -> Array:
        faces = (self.partners >= 0) & self.stands & self.stands[self.partners]
        return np.where(faces, self.partners, -1)

    def as_step(self, number: int) -> Step:
        opponents, was = self.opponents, self.found > self.lost
        self.found = np.where((opponents >= 0) & ~was, number, self.found)
        self.lost = np.where((opponents < 0) & was, number, self.lost)
        is_in = (self.doing == IN_RANKS) | ((self.doing == FALLS_IN) & self.stands)
        facings = np.where(is_in, AS_SLOT, np.where(self.stands, AS_YAW, ALONG_WAY))
        yaws, facings = self.yaws.copy(), facings.astype(np.int8)
        return Step(self.places, self.shares, facings, yaws, self.found, self.lost)
