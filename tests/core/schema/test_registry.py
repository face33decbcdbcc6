import re

import pytest
from every_setting import SETTINGS

from muster.core.base.errors import MusterError
from muster.core.model.when import EDGE_SETTINGS
from muster.core.schema import params as p
from muster.core.schema import settings, validation
from muster.core.schema.params import ARRAYS, FILES, REFERENCES, TIMES
from muster.core.schema.registry import REGISTRIES, Registry
from muster.core.schema.settings import ClipSettings, CueSettings

KINDS = [kind for registry in REGISTRIES.values() for kind in registry.values()]
TABLES = {name: table for name, table in vars(settings).items() if isinstance(table, dict)}
PARAM_TABLES = [kind.params for kind in KINDS] + [
    table for table in TABLES.values() if isinstance(next(iter(table.values())), p.Param)
]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_every_kind_is_described(kind):
    assert kind.label and kind.tip and not kind.tip.endswith(".")
    assert len(f"MUSTER_PG_behavior_{kind.name}") < 64


@pytest.mark.parametrize("table", PARAM_TABLES, ids=lambda table: ",".join(table)[:30])
def test_every_parameter_has_a_tooltip_and_a_valid_default(table):
    for name, param in table.items():
        assert param.tip and not param.tip.endswith("."), name
        assert set(param.when) <= set(table), name
        if param.type not in (*REFERENCES, *FILES, *ARRAYS):
            assert validation.checked(param, param.default) == param.default


def test_a_registry_refuses_repeats_and_reserved_names():
    registry = Registry("layout", CueSettings)

    @registry(1)
    def first(count, *, gap=p.size(2, "Gap")):
        """First."""
        return gap

    def second(count):
        """Second."""

    def third(count, *, stagger=p.size(1, "Taken by every cue")):
        """Third."""

    assert first(1) == 2
    for number, function, why in (
        (1, second, "repeats"),
        (2, first, "repeats"),
        (3, third, "reserved"),
    ):
        function.__kwdefaults__ = None if function is first else function.__kwdefaults__
        with pytest.raises(TypeError, match=why):
            registry(number)(function)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("count", -1, "count must be a whole number from 0 to 1,000,000, not -1"),
        ("count", 2.5, "whole number"),
        ("count", True, "not True"),
        ("count", 1_000_001, "several formations"),
        ("duration", float("nan"), "not nan"),
        ("duration", "12", "not '12'"),
        ("easing", "smoth", "Did you mean 'smooth'"),
        ("offset", (1, 2, 3, 4), "offset must be"),
        ("color", (1, -1, 0), "color must be"),
    ],
)
def test_a_wrong_value_names_the_setting_the_value_and_what_is_allowed(name, value, words):
    with pytest.raises(MusterError, match=words):
        validation.checked(CueSettings.PARAMS[name], value)


def test_every_setting_in_frames_or_per_second_says_how_retiming_takes_it():
    def is_time(param):
        said = param.type == "float" and re.search(r"per second|^Seconds|^How fast", param.tip)
        return said or param.period or param.unit in ("frame", "speed", "acceleration")

    declared = [each.param for each in SETTINGS] + list(ClipSettings.PARAMS.values())
    assert [param.name for param in declared if is_time(param) and param.time not in TIMES] == []
    assert {param.name for param in declared if param.follows} == set(EDGE_SETTINGS)
