"""Operators that ask for values first, and tell what they could not do."""

from typing import Any

from .base import Action, redraw

_MOST_NOTES = 5


class Dialog(Action):
    """An operator that asks for its values first"""

    def suggest(self, scene: Any) -> None:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> Any:
        self.suggest(context.scene)
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Any) -> Any:
        redraw(context)
        return Action.execute(self, context)


def tell(operator: Any, notes: list[str]) -> None:
    for note in notes[:_MOST_NOTES]:
        operator.report({"WARNING"}, note)
