"""Which formations keep apart as one group, and which of them give way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

from ..reach import Reach
from .formation import ApartFormation
from .group import Group

ReachOf: TypeAlias = Callable[[ApartFormation], Reach]


def group_of(
    formation: ApartFormation, ranks: Mapping[ApartFormation, tuple[str, int]], reach_of: ReachOf
) -> Group:
    """A formation's group among others, each with the library that it is from and its priority.

    Equals that may meet are one group. A higher priority, or a linked one, does not yield to it.
    """
    groups: dict[ApartFormation, Group] = {}

    def outranks(other: ApartFormation, member: ApartFormation) -> bool:
        (home, priority), (own_home, own_priority) = ranks[other], ranks[member]
        return priority > own_priority if home == own_home else not own_home

    def near(members: Sequence[ApartFormation]) -> Iterator[ApartFormation]:
        others = (each for each in ranks if each not in members)
        return (o for o in others if any(reach_of(o).meets(reach_of(each)) for each in members))

    def find(first: ApartFormation) -> Group:
        if first not in groups:
            members = [first]
            while equals := [p for p in near(members) if ranks[p] == ranks[first]]:
                members += equals
            # Twins are told apart by their place among the others.
            members.sort(key=list(ranks).index)
            unyielding = {p: find(p) for p in near(members) if outranks(p, first)}
            frozen = [p for p in near(members) if p.plan.frozen and outranks(first, p)]
            below = {
                ranks[p] for p in ranks if ranks[p][0] == ranks[first][0] and outranks(first, p)
            }
            groups.update(dict.fromkeys(members, Group(members, unyielding, len(below), frozen)))
        return groups[first]

    return find(formation)
