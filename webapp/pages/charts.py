"""Line charts, which templates/macros.html draws as SVG in the page's own colours."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    points: list[tuple[float, float]]
    """Within the unit square."""
    top: float
    left: str
    right: str


def line(values: Sequence[tuple[float, float]], left: object, right: object, top: float | None = None) -> Line | None:
    """`left` and `right` name the ends of the horizontal axis. The vertical one starts at zero."""
    if len(values) < 2:
        return None
    start, width = values[0][0], values[-1][0] - values[0][0]
    top = top or max(y for _, y in values) or 1
    thinned = [*values[: -1 : 1 + len(values) // 200], values[-1]]
    return Line([((x - start) / (width or 1), y / top) for x, y in thinned], top, str(left), str(right))
