"""Rows of Parquet files, and of the Arrow files that Hugging Face's `save_to_disk` writes."""

import json
from collections.abc import Iterator
from typing import Any

from core.formats.source import Source

_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1\x15", b"ARROW1\0\0", b"\xff\xff\xff\xff"


def holds(source: Source) -> bool:
    return source.head().startswith((_PARQUET, _ARROW_FILE, _ARROW_STREAM))


def records(source: Source) -> Iterator[dict[str, Any]]:
    import pyarrow.ipc
    import pyarrow.parquet

    with source.open() as stream:
        if source.head().startswith(_PARQUET):
            file = pyarrow.parquet.ParquetFile(stream)
            schema, batches = file.schema_arrow, file.iter_batches(1024, use_threads=False)
        elif source.head().startswith(_ARROW_FILE):
            file = pyarrow.ipc.open_file(stream)
            schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
        else:
            batches = pyarrow.ipc.open_stream(stream)
            schema = batches.schema
        described = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
        features = described.get("info", {}).get("features") or _feature(pyarrow.struct(schema))
        rows = (row for batch in batches for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            source.line, source.part = 0, f"row {number}"
            yield _decoded(row, features)


def _feature(kind: Any) -> Any:
    """Where a type holds JSON, in the words of Hugging Face's features."""
    import pyarrow

    if pyarrow.types.is_struct(kind):
        return {field.name: _feature(field.type) for field in kind}
    if pyarrow.types.is_list(kind):
        return [_feature(kind.value_type)]
    return {"_type": "Json"} if kind == pyarrow.json_() else None


def _decoded(value: Any, feature: Any) -> Any:
    """Hugging Face stores a class as its number, and keeps the names in the features."""
    if value is None or not feature:
        return value
    if isinstance(feature, list):
        return [_decoded(item, feature[0]) for item in value]
    if feature.get("_type") == "ClassLabel":
        return feature["names"][value] if value >= 0 else None
    if feature.get("_type") == "Json":
        return json.loads(value)
    if isinstance(value, list):
        return [_decoded(item, feature.get("feature")) for item in value]
    if isinstance(value, dict):
        return {key: _decoded(item, feature.get(key)) for key, item in value.items()}
    return value
