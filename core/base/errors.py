"""The one error that users see."""

from typing import Self

# The code of an error in a function of the user's own.
SCRIPT_FAILED = "script_failed"


class MusterError(ValueError):
    """A wrong call, value or file. Its text is a sentence for the user.

    Code tells errors apart by `code` and `reason`, never by parts of that sentence. `subject` is
    the label of the cue, behavior or route at fault, which an edit may renumber.
    """

    def __init__(self, reason: str, code: str = "bad_setting", subject: str = "") -> None:
        super().__init__(f"{subject}: {reason}" if subject else reason)
        self.reason, self.code, self.subject = reason, code, subject

    def about(self, subject: str) -> Self:
        """The same error, said of one part of a formation."""
        return type(self)(self.reason, self.code, subject)
