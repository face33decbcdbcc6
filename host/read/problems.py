"""What is wrong with a formation's set-up."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...core.base.errors import MusterError


class Problem(NamedTuple):
    """An error that was met in reading a formation, and how it can be repaired."""

    error: MusterError
    # The name of a safe repair, if there is one, and the data path that it needs.
    fix: str = ""
    path: str = ""

    @staticmethod
    def of(code: str, subject: str, reason: str, fix: str = "", path: str = "") -> "Problem":
        return Problem(MusterError(reason, code, subject), fix, path)

    @property
    def message(self) -> str:
        return str(self.error)

    @property
    def cause(self) -> tuple[str, str]:
        """What it is, without the label of its cue or behavior, which an edit may renumber."""
        return self.error.code, self.error.reason


def new_among(problems: Sequence[Problem], before: Sequence[Problem]) -> Problem | None:
    """The first problem that was not there before. A second of the same cause is new too."""
    known = Counter(problem.cause for problem in before)
    for problem in problems:
        known[problem.cause] -= 1
        if known[problem.cause] < 0:
            return problem
    return None
