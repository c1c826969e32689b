from typing import Protocol


class Progress(Protocol):
    """How long work reports on itself. To cancel the work, raise from the call."""

    def __call__(self, done: float, message: str, loss: float | None = None) -> None: ...


def silent(done: float, message: str, loss: float | None = None) -> None:
    pass


def share_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes the whole from `start` to `end`."""

    def report(done: float, message: str, loss: float | None = None) -> None:
        progress(start + done * (end - start), message, loss)

    return report
