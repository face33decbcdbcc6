"""A simulation as a result in a file."""

from collections.abc import Mapping

from ...base.arrays import Array
from ...model.keys import stored_key
from ...model.saved import Results
from ...plan.plan import Plan
from ...schema.params import Affects


def _key(plan: Plan, steps: int) -> str:
    last = plan.snapshot.clock.frame_of_step(steps)
    return stored_key("steering", plan.key(Affects.PLACES, last))


def as_result(plan: Plan, arrays: Mapping[str, Array]) -> Results:
    """A simulation's arrays, under the key of all that its steps have read."""
    return {_key(plan, len(arrays["positions"])): arrays}


def saved_simulation(plan: Plan) -> Mapping[str, Array]:
    """The arrays of the simulation in the file. Empty if there is none, or it does not fit."""
    for key, arrays in plan.saved.simulations().items():
        if key == _key(plan, len(arrays["positions"])):
            return arrays
    return {}
