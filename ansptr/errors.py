"""The one exception that stands for a user's mistake."""


class InputError(ValueError):
    """Something that the user can fix. Its message is one line that names the cause."""


class DivergedError(InputError):
    """The loss stopped being a number before there were any weights to keep."""
