"""HTML from templates. Every value is escaped, so users' text stays text."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def moment(time: datetime) -> str:
    return f"{time.astimezone():%d %b, %H:%M}"


def pieces(text: str, *spans: tuple[int, int, str]) -> Iterator[tuple[str, str]]:
    """The text cut at the spans' edges, each piece with the names of the spans that cover it."""
    for start, end in pairwise(sorted({0, len(text), *(edge for span in spans for edge in span[:2])})):
        yield text[start:end], " ".join(name for left, right, name in spans if left <= start and end <= right)


_templates = Environment(loader=PackageLoader("webapp"), autoescape=True, undefined=StrictUndefined)
_templates.globals["pieces"] = pieces
_templates.filters |= {
    "thousands": "{:,}".format,
    "moment": moment,
    "percent": lambda share: "–" if share is None else f"{share:.0%}",
    "decimals": lambda number: "–" if number is None else f"{number:.2f}",
}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)
