"""A Hugging Face dataset: native rows in Parquet, split by document, with a card."""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import batched
from pathlib import Path
from typing import IO, Any

from core.corpus import Passage, Relation
from core.formats.native import to_row
from core.formats.outgoing import new_zip
from core.formats.records import Record, encode
from core.formats.report import Report

_SPLITS = ("train",) * 8 + ("validation", "test")
_ROWS_IN_A_GROUP = 5000

_CARD = """---
task_categories:
- token-classification
tags:
- relation-extraction
configs:
- config_name: default
  data_files:
{files}
---
# Relations between entities

Exported from Relmark. Add the text's source and licence, and who labelled it, before you publish this.

## Splits
All passages of a document are in one split, chosen by a hash of its name.

| split | passages |
|---|---|
{splits}

## Fields
- `entities`: `start` and `end` count Unicode code points in `text`, and `end` is exclusive.
- `relations`: `head` and `tail` index `entities`. Null where the passage is unlabelled.
  A null `label` is no relation. Those whose `source` is `model` are suggestions, not labels.
- `partial`: whether unlisted pairs are unlabelled. Otherwise they have no relation.
- `document` and `offset`: where the passage comes from.

## Relations
| name | labels | description |
|---|---|---|
{relations}
"""


def write(passages: Iterable[Passage], out: IO[bytes], report: Report, relations: Sequence[Relation]) -> None:
    sizes: Counter[str] = Counter()
    labels: Counter[str] = Counter()
    # A zip takes one member at a time, so the splits wait on disk.
    with tempfile.TemporaryDirectory() as folder, new_zip(out) as archive:
        _write_splits(passages, Path(folder), sizes, labels)
        for split in sizes:
            archive.write(Path(folder, split), f"data/{split}.parquet")
        archive.writestr("README.md", _card(sizes, labels, relations))


def _write_splits(passages: Iterable[Passage], folder: Path, sizes: Counter[str], labels: Counter[str]) -> None:
    import pyarrow.parquet

    stored, schema = _schema(pyarrow.string()), _schema(pyarrow.json_())
    writers: dict[str, Any] = {}
    with ExitStack() as files:
        for group in batched(passages, _ROWS_IN_A_GROUP, strict=False):
            rows: dict[str, list[Record]] = {}
            for passage in group:
                rows.setdefault(_split(passage), []).append(_row(passage))
                labels.update(link.label for link in passage.links if link.label and link.probability is None)
            for split, some in rows.items():
                if split not in writers:
                    writers[split] = files.enter_context(pyarrow.parquet.ParquetWriter(folder / split, schema))
                writers[split].write_table(pyarrow.Table.from_pylist(some, stored).cast(schema))
                sizes[split] += len(some)


def _split(passage: Passage) -> str:
    """By a hash, so that a document stays in its split from one export to the next."""
    key = passage.text if passage.document is None else passage.document
    return _SPLITS[int.from_bytes(hashlib.sha256(key.encode()).digest()) % len(_SPLITS)]


def _schema(anything: Any) -> Any:
    import pyarrow as pa

    text, number, own = pa.string(), pa.int64(), {"id": anything, "meta": anything}
    entity = {"start": number, "end": number, "type": text}
    link = {"head": number, "tail": number, "label": text, "annotator": text, "source": text}
    return pa.schema(
        {
            "text": text,
            "entities": pa.list_(pa.struct(entity | own)),
            "relations": pa.list_(pa.struct(link | {"probability": pa.float64()} | own)),
            "partial": pa.bool_(),
            "document": text,
            "offset": number,
        }
        | own
    )


def _row(passage: Passage) -> Record:
    row: Record = {"partial": not passage.complete} | to_row(passage)
    for part in (row, *row.get("entities", ()), *row.get("relations", ())):
        part.update({key: encode(part[key]) for key in ("id", "meta") if key in part})
    return row


def _card(sizes: Counter[str], labels: Counter[str], relations: Sequence[Relation]) -> str:
    splits = [split for split in dict.fromkeys(_SPLITS) if split in sizes]
    descriptions = dict.fromkeys(labels, "") | {relation.name: relation.description for relation in relations}
    return _CARD.format(
        files="\n".join(f"  - {json.dumps({'split': name, 'path': f'data/{name}.parquet'})}" for name in splits),
        splits="\n".join(f"| {split} | {sizes[split]:,} |" for split in splits),
        relations="\n".join(
            f"| {_cell(name)} | {labels[name]:,} | {_cell(text)} |" for name, text in descriptions.items()
        ),
    )


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
