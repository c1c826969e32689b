import json
from collections.abc import Callable
from pathlib import Path

import pytest

from core.corpus import Passage
from core.formats.reading import read
from core.formats.report import Report


@pytest.fixture
def report() -> Report:
    return Report()


@pytest.fixture
def save(tmp_path: Path) -> Callable[..., Path]:
    """Writes bytes or a string as they are, and a list as JSON Lines."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def load(save, report) -> Callable[..., list[Passage]]:
    return lambda name, content, **options: list(read([save(name, content)], report, **options))


@pytest.fixture
def facts() -> Callable[[list[Passage]], list[tuple]]:
    """Each link as its head's words, its label and its tail's words."""

    def words(passage, index):
        return passage.text[passage.entities[index].start : passage.entities[index].end]

    return lambda passages: [
        (words(passage, link.head), link.label, words(passage, link.tail))
        for passage in passages
        for link in passage.links
    ]
