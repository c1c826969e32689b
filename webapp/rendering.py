"""HTML from templates. Every value is escaped, so users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_templates = Environment(loader=PackageLoader("webapp"), autoescape=True, undefined=StrictUndefined)
_templates.filters["thousands"] = "{:,}".format
_templates.filters["moment"] = lambda moment: f"{moment.astimezone():%d %b, %H:%M}"


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)
