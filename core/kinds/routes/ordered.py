"""Do as the formation's list of orders says."""

from ...plan.courses.course import Course
from ...plan.courses.route_context import RouteContext
from ...plan.orders.course import OrderedCourse
from ...schema.registry import ROUTES


@ROUTES(6)
def orders(context: RouteContext) -> Course:
    """Carry out a list of orders: move, face, wheel, turn about, wait, follow, engage, scatter."""
    return OrderedCourse(context)
