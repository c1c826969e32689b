"""SemEval-2010 Task 8, whose entities are tagged in the text."""

import re
from collections.abc import Iterator

from core.corpus import Passage
from core.formats.draft import Draft
from core.formats.problems import ContentError, shown
from core.formats.source import Source

ITEM = re.compile(r'\s*(\d+)\s+"?(.*<e[12]>.*?)"?\s*')
_TAG = re.compile(r"</?e[12]>")


def read(source: Source) -> Iterator[Passage]:
    waiting: Passage | None = None
    draft = None
    for line in source.lines():
        if item := ITEM.fullmatch(line):
            if waiting:
                yield waiting
            draft = untagged(item[2], source)
            waiting = draft.passage(id=item[1])
        elif not line.strip() or line.lstrip().startswith("Comment"):
            continue
        elif draft and waiting and not line.lstrip()[0].isdigit():
            draft.pair(0, len(draft.entities) - 1, line.strip())
            yield draft.passage(id=waiting.id)
            waiting = None
        else:
            raise ContentError(f"Expected a numbered sentence with <e1> and <e2>, and found {shown(line)}.")
    if waiting:
        yield waiting


def is_tagged(text: str) -> bool:
    return "<e1>" in text and "<e2>" in text


def untagged(text: str, source: Source) -> Draft:
    """The text without its tags. Its entities are e1, then e2."""
    tags = list(_TAG.finditer(text))
    if sorted(tag[0] for tag in tags) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise ContentError("A sentence must have each of <e1>, </e1>, <e2> and </e2> once. Mend its tags.")
    at, removed = {}, 0
    for tag in tags:
        at[tag[0]] = tag.start() - removed
        removed += len(tag[0])
    draft = Draft(_TAG.sub("", text), source)
    for name in ("e1", "e2"):
        draft.entity(at[f"<{name}>"], at[f"</{name}>"])
    return draft
