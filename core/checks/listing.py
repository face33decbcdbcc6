"""Turn the breaches of a check into findings: the worst of each kind, and a count of the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .advice import advise
from .drill import name_counts
from .measures import MEASURES
from .report import ERROR, Finding
from .subjects import Subject
from .violations import MOST_LISTED, Breach


class _Noted(NamedTuple):
    """A breach, and where it was noted."""

    subject: Subject
    rule: object
    breach: Breach


def _finding(subject: Subject, rule: object, breach: Breach) -> Finding:
    violations, units, other = subject.violations[rule], breach.units, subject
    if isinstance(rule, tuple) and rule[0] is not rule[1]:
        is_first = subject is rule[0]
        other, own = rule[is_first], (units < rule[0].count) == is_first
        units = units[own] - rule[0].count * (not is_first)
    first, last, frame = breach.first, breach.last, float(breach.frame)
    span = f", from frame {first:.0f} to {last:.0f}" if last - first >= 2.5 else ""
    message = f"{violations.describe(breach)}{span}. Worst on frame {round(frame, 2):g}"
    numbers = tuple(subject.motion.unit_numbers[units].tolist())
    finding = Finding(violations.code, ERROR, message, frame, numbers, breach.value)
    finding.path = other.name if other is not subject else ""
    if isinstance(rule, str) and rule in MEASURES:
        finding.measure, finding.limit = rule, subject.limits.on(rule)
    suspects = numbers[: 1 + (breach.needed > 0 and other is subject)]
    departures = filter(None, map(subject.motion.departure, suspects))
    if departure := next(departures, ""):
        finding.message += f". {departure}"
    elif not (subject.instance or other.instance):
        finding.is_of_plan = True
        advise(finding, subject.player, other.player, subject.limits)
    return finding


def findings_of(subjects: Sequence[Subject]) -> list[Finding]:
    """The findings of the subjects of one report, in time order, and then the counts."""
    by_code, totals = dict[str, list[_Noted]](), Counter[str]()
    for subject in subjects:
        for rule, violations in subject.violations.items():
            by_code.setdefault(violations.code, []).extend(
                _Noted(subject, rule, breach) for breach in violations.worst()
            )
            totals[violations.code] += violations.count
    listed, counts = list[Finding](), []
    for code, noted in by_code.items():
        noted.sort(key=lambda each: -each.breach.badness)
        most = max((e.subject.violations[e.rule].most for e in noted), default=MOST_LISTED)
        listed += (_finding(*each) for each in noted[:most])
        if (rest := totals[code] - most) > 0:
            counts.append(worst := _finding(*noted[most]))
            worst.message = f"{rest:,} more of this kind. The worst of them: {worst.message}"
    if subjects[0].limits.drill:
        name_counts(listed, subjects[0].player)
    return sorted(listed, key=lambda finding: finding.frame or 0) + counts
