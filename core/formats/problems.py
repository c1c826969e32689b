"""Errors in a file, and how they come to name their place."""

import reprlib
from collections.abc import Mapping, Sequence

from core.errors import RelmarkError


class ContentError(ValueError):
    """A cause and its fix, from code that does not know which file and line it is reading."""


class UnclearColumnsError(RelmarkError):
    """A table whose columns a person must assign to roles. `guessed` has the roles that were clear."""

    def __init__(self, message: str, headers: Sequence[str] = (), guessed: Mapping[str, str] | None = None):
        super().__init__(message)
        self.headers = list(headers)
        self.guessed = dict(guessed or {})


def placed(error: BaseException, place: str) -> RelmarkError:
    if isinstance(error, RelmarkError):
        return error
    if isinstance(error, ContentError):
        message = str(error)
    elif isinstance(error, UnicodeDecodeError):
        message = f"The file is not {error.encoding} throughout. Save it as UTF-8."
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.strerror}. Check the path and its permissions."
    else:
        # Archives, spreadsheets and Parquet each have their own ways to fail on a damaged file.
        message = f"The file is damaged or in another format ({str(error)[:200]}). Save or export it again."
    return RelmarkError(f"{place}: {message}".encode(errors="replace").decode())


_brief = reprlib.Repr()
_brief.maxstring = 60
shown = _brief.repr
