"""The one error that users see."""


class MusterError(ValueError):
    """A wrong call, value or file. The message is a sentence for the user."""
