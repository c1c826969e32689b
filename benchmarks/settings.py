"""Changing a model's settings from the command line, for ablations."""

import json
from dataclasses import replace


def changed(settings, changes: list[str]):
    """Each change is NAME=VALUE, with the value in JSON."""
    return replace(settings, **{name: json.loads(value) for name, value in (one.split("=", 1) for one in changes)})
