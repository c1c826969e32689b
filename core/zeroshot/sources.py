"""What a base is trained on: labelled corpora, and the model-written files of `training/`."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.corpus import Entity, Link, Passage, Relation
from core.formats.native import read_passages
from core.formats.relations import read_relations

_MARK = re.compile(r"\[([htx])(?:/(\w+))?:([^\]]+)\]")


@dataclass
class Topic:
    """A training relation, with the ways to word it and the passages that show it."""

    name: str
    wordings: list[Relation] = field(default_factory=list)
    inverse_wordings: list[Relation] = field(default_factory=list)
    head_types: tuple[str, ...] = ()
    tail_types: tuple[str, ...] = ()
    symmetric: bool = False
    overlaps: set[str] = field(default_factory=set)
    """Topics that often hold for the same pair, and so are no safe negatives."""
    passages: dict[str, list[Passage]] = field(default_factory=dict)
    """By source, so that a large corpus does not drown a small one."""


def load_topics(corpora: Sequence[Path], written: Sequence[Path] = (), left_out: Collection[str] = ()) -> list[Topic]:
    """Each corpus is a folder with a relations.json and native files. Relations of one name are merged.

    A text that shows a relation in `left_out`, given as "folder/relation", is not used for any relation.
    """
    topics: dict[str, Topic] = {}
    for folder in corpora:
        for relation in read_relations(folder / "relations.json"):
            topics.setdefault(relation.name, Topic(relation.name, [relation], symmetric=relation.symmetric))
        passages = [passage for path in sorted(folder.glob("*.jsonl*")) for passage in read_passages(path)]
        banned = {one.text for one in passages for link in one.links if f"{folder.name}/{link.label}" in left_out}
        for passage in passages:
            if passage.text not in banned:
                for name in dict.fromkeys(link.label for link in passage.links if link.label):
                    topic = topics.setdefault(name, Topic(name, [Relation(name)]))
                    topic.passages.setdefault(folder.name, []).append(passage)
    for path in written:
        for block in re.split(r"^# ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            _add_block(topics, block.strip().splitlines())
    for topic in topics.values():
        for name in topic.overlaps & topics.keys():
            topics[name].overlaps.add(topic.name)
    return [topic for topic in topics.values() if topic.passages]


def _add_block(topics: dict[str, Topic], lines: list[str]) -> None:
    name, head_types, tail_types, *flags = (part.strip() for part in lines[0].split("|"))
    topic = topics.setdefault(name, Topic(name))
    topic.head_types, topic.tail_types = tuple(head_types.split(", ")), tuple(tail_types.split(", "))
    topic.symmetric = "symmetric" in flags
    for line in filter(None, lines[1:]):
        if line[0] in "=<":
            wording_name, _, description = line[2:].partition(": ")
            wordings = topic.wordings if line[0] == "=" else topic.inverse_wordings
            wordings.append(Relation(wording_name, description))
        elif line[0] == "~":
            topic.overlaps.update(line[2:].split("; "))
        else:
            topic.passages.setdefault("written", []).append(_marked_passage(line, name))


def _marked_passage(line: str, label: str) -> Passage:
    roles, entities, removed = [], [], 0
    for mark in _MARK.finditer(line):
        start = mark.start() - removed
        roles.append(mark[1])
        entities.append(Entity(start, start + len(mark[3]), mark[2]))
        removed += len(mark[0]) - len(mark[3])

    def having(role: str) -> Iterator[int]:
        return (index for index, found in enumerate(roles) if found == role)

    links = tuple(Link(head, tail, label) for head in having("h") for tail in having("t"))
    return Passage(_MARK.sub(r"\3", line), tuple(entities), links, complete=True)
