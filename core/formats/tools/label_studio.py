"""Label Studio's JSON export."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import IO, Any

from core.corpus import Link, Passage, Relation
from core.formats.draft import UNTYPED, Draft, document_name
from core.formats.outgoing import STAMP, by_annotator, fitted, stamp
from core.formats.problems import ContentError, shown
from core.formats.records import Record, as_record, children, optional, records, required, strings, write_list
from core.formats.relations import declare
from core.formats.report import Report
from core.formats.source import Source

_TEXT_KEYS = ("text", "$undefined$", "sentence", "content")


def read(source: Source) -> Iterator[Passage]:
    directions: dict[str, set[str]] = {}
    for task in records(source):
        yield from _read_task(task, source, directions)
    for name, seen in directions.items():
        if seen == {"bi"} and name.strip():
            declare(Relation(name, symmetric=True), source)


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    write_list(map(_task, fitted(passages, report, {"annotators", "id", "meta", "document"})), out)


def _read_task(task: Record, source: Source, directions: dict[str, set[str]]) -> Iterator[Passage]:
    data = required(task, "data", dict)
    ours = optional(optional(task, "meta", dict) or {}, STAMP, dict)
    names = optional(ours or {}, "annotators", list) or []
    given = children(task, "annotations") or children(task, "completions")
    annotations = [one for one in given if not one.get("was_cancelled")]
    source.note("Cancelled annotations, left out", count=len(given) - len(annotations))
    key = _text_key(data, [result for one in annotations for result in children(one, "result")], source)
    draft = Draft(required(data, key, str), source)
    marked: dict[str | None, set[int]] = {}
    for annotation in annotations:
        annotator = _annotator(annotation, names)
        results = children(annotation, "result")
        marked.setdefault(annotator, set()).update(_add_entities(draft, results))
        _add_links(draft, results, annotator, directions)
    if not annotations:
        _add_prediction(draft, optional(task, "predictions", list) or [])
    if len(marked) > 1 and ours is None and not draft.unnamed_links:
        _add_dissent(draft, marked)
    meta = {name: value for name, value in data.items() if name != key} or None
    yield from draft.document(document_name(source, task.get("id")), ours, id=task.get("id"), meta=meta)


def _text_key(data: Record, results: list[Record], source: Source) -> str:
    keys = [key for key, value in data.items() if isinstance(value, str)]
    values = [optional(result, "value", dict) or {} for result in results]
    mentions = [value["text"] for value in values if isinstance(value.get("text"), str) and "start" in value]
    for likely in (
        [key for key in keys if key == source.columns.get("text")],
        [key for key in keys if mentions and all(mention in data[key] for mention in mentions)],
        [key for key in keys if any(result.get("to_name") == key for result in results)],
        [key for key in _TEXT_KEYS if key in keys][:1],
        keys,
    ):
        if len(likely) == 1:
            return str(likely[0])
    raise ContentError(f'It is unclear which of {shown(list(data))} in "data" is the text. Call it "text".')


def _annotator(annotation: Record, names: list[Any]) -> Any:
    # Label Studio keeps our "id" as "import_id". Positions shift when an annotation is deleted.
    at = annotation.get("import_id", annotation.get("id"))
    if type(at) is int and 0 <= at < len(names):
        return names[at]
    person = annotation.get("completed_by")
    if isinstance(person, dict):
        person = person.get("email") or person.get("id")
    return None if person is None else str(person)


def _add_prediction(draft: Draft, predictions: list[object]) -> None:
    draft.searched = False
    if predictions and type(predictions[0]) is int:
        draft.source.note("Predictions of which the file has only the id, left out")
    elif predictions:
        results = children(as_record(predictions[0]), "result")
        _add_entities(draft, results)
        draft.source.note("A model's suggestions, left out", sum("from_id" in result for result in results))
        draft.searched = True


def _add_entities(draft: Draft, results: list[Record]) -> set[int]:
    added = set()
    for result in results:
        value = optional(result, "value", dict) or {}
        if "start" in value:
            start, end = required(value, "start", int), required(value, "end", int)
            mention = value.get("text") if isinstance(value.get("text"), str) else None
            for kind in strings(value, "labels") or [""]:
                added.add(draft.entity(start, end, kind, mention, result.get("id")))
        elif "from_id" not in result:
            draft.source.note("Results that are neither spans nor relations, left out")
    return added


def _add_links(draft: Draft, results: list[Record], annotator: str | None, directions: dict[str, set[str]]) -> None:
    for result in results:
        if "from_id" in result:
            ends = draft.by_id(result["from_id"]), draft.by_id(result.get("to_id"))
            direction = optional(result, "direction", str) or "right"
            ways = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
            if direction not in ways:
                raise ContentError(f"A relation's direction is {shown(direction)}. Write right, left or bi.")
            draft.source.note("Two-way relations, read as one in each direction", count=direction == "bi")
            for label, (head, tail) in product(strings(result, "labels") or [""], ways[direction]):
                draft.link(head, tail, label, annotator)
                directions.setdefault(label, set()).add(direction)


def _add_dissent(draft: Draft, marked: dict[str | None, set[int]]) -> None:
    """Someone who marked two entities and left them unlinked disagrees with those who linked them."""
    answered = {(*sorted((link.head, link.tail)), link.annotator) for link in draft.links}
    pairs = sorted({(min(link.head, link.tail), max(link.head, link.tail)) for link in draft.links})
    for (one, other), annotator in product(pairs, marked):
        if {one, other} <= marked[annotator] and (one, other, annotator) not in answered:
            draft.links.append(Link(one, other, None, annotator))


def _task(passage: Passage) -> Record:
    spans = [
        {
            "id": f"e{index}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": entity.start,
                "end": entity.end,
                "text": passage.text[entity.start : entity.end],
                "labels": [entity.type or UNTYPED],
            },
        }
        for index, entity in enumerate(passage.entities or ())
    ]
    ours = stamp(passage)
    task: Record = {"data": {"text": passage.text}, "meta": {STAMP: ours}}
    if passage.links or passage.complete:
        # Label Studio refuses a "completed_by" that is not one of its own users.
        people = by_annotator(passage)
        ours["annotators"] = list(people)
        task["annotations"] = [
            # Unless told, it stars every imported annotation as ground truth, even those that disagree.
            {"id": at, "ground_truth": False, "result": spans + _relations(links)}
            for at, links in enumerate(people.values())
        ]
    elif passage.entities is not None:
        # An annotation would mark the task as done.
        task["predictions"] = [{"result": spans}]
    return task


def _relations(links: list[tuple[Link, str]]) -> list[Record]:
    """Label Studio reads one record for each ordered pair."""
    labels: dict[tuple[int, int], list[str]] = {}
    for link, name in links:
        labels.setdefault((link.head, link.tail), []).append(name)
    return [
        {
            "type": "relation",
            "from_id": f"e{head}",
            "to_id": f"e{tail}",
            "direction": "right",
            "labels": names,
        }
        for (head, tail), names in labels.items()
    ]
