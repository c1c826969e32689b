class RelmarkError(Exception):
    """A problem that the user can mend. Its message is shown as it is, with no traceback."""


class NotFoundError(RelmarkError):
    pass


class ForbiddenError(RelmarkError):
    pass


class UnavailableError(RelmarkError):
    """Nothing is wrong with the request, and it can be tried again."""
