class RelmarkError(Exception):
    """A problem that the user can mend. Its message is shown as it is, with no traceback."""


class NotFoundError(RelmarkError):
    pass


class ForbiddenError(RelmarkError):
    pass
