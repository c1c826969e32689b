"""JSON objects from a file, however they are laid out, and typed access to their fields."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from core.formats import arrow
from core.formats.problems import ContentError, shown
from core.formats.source import Source

Record = dict[str, Any]

_KINDS = {str: "a string", int: "a whole number", list: "a list", dict: "an object", bool: "true or false"}
_SPACE = re.compile(r"\s*")
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"]*"\s*:')
_DECODER = json.JSONDecoder()
encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def is_json(source: Source) -> bool:
    return source.suffix in (".json", ".jsonl", ".ndjson") or bool(_JSON.match(source.beginning()))


def records(source: Source) -> Iterator[Record]:
    return map(as_record, values(source))


def values(source: Source) -> Iterator[object]:
    """JSON Lines, Parquet and Arrow are streamed. A list or pretty-printed objects are read whole."""
    if arrow.holds(source):
        yield from arrow.records(source)
        return
    try:
        yield from _by_line(source) if _is_by_line(source) else _whole(source)
    except json.JSONDecodeError as error:
        raise ContentError(
            f"The JSON is broken or cut short at column {error.colno}: {error.msg}. Mend or remove that part."
        ) from None


def as_record(value: object) -> Record:
    if not isinstance(value, dict):
        raise ContentError(f"Expected an object in braces, and found {shown(value)}. Check the file's format.")
    return value


def optional[T](record: Record, key: str, kind: type[T]) -> T | None:
    value = record.get(key)
    if value is None or type(value) is kind:
        return value
    raise ContentError(f'"{key}" is {shown(value)}. It must be {_KINDS[kind]}.')


def required[T](record: Record, key: str, kind: type[T]) -> T:
    value = optional(record, key, kind)
    if value is None:
        raise ContentError(f'"{key}" is missing or null in {shown(record)}. Add it, or name the right format.')
    return value


def children(record: Record, key: str) -> list[Record]:
    return [as_record(value) for value in optional(record, key, list) or ()]


def strings(record: Record, key: str) -> list[str]:
    values = optional(record, key, list) or []
    if not all(isinstance(value, str) for value in values):
        raise ContentError(f'"{key}" is {shown(values)}. It must be a list of strings.')
    return values


def write_lines(rows: Iterable[Record], out: IO[bytes]) -> None:
    for row in rows:
        line = encode(row)
        if not line.isascii():
            # Some readers, such as str.splitlines, end a line at these.
            line = line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
        out.write(f"{line}\n".encode())


def write_list(rows: Iterable[Record], out: IO[bytes]) -> None:
    out.write(b"[")
    for number, row in enumerate(rows):
        out.write(f"{',' if number else ''}\n{encode(row)}".encode())
    out.write(b"\n]\n")


def _is_by_line(source: Source) -> bool:
    first = next((line for line in source.lines() if line.strip()), "").strip()
    return first.startswith("{") and first.endswith("}")


def _by_line(source: Source) -> Iterator[object]:
    for line in source.lines():
        if line and not line.isspace():
            yield _DECODER.decode(line)


def _whole(source: Source) -> Iterator[object]:
    with source.open_text(newline=None) as stream:
        text = stream.read()

    def past_space(position: int) -> int:
        space = _SPACE.match(text, position)
        return space.end() if space else position

    position, counted, number, source.line = past_space(0), 0, 0, 1
    in_list = text.startswith("[", position)
    position = past_space(position + in_list)
    try:
        while not text.startswith("]", position) if in_list else position < len(text):
            source.line += text.count("\n", counted, position)
            counted, number = position, number + 1
            source.part = f"item {number}"
            value, position = _DECODER.raw_decode(text, position)
            yield value
            position = past_space(position)
            position = past_space(position + text.startswith(",", position))
        if in_list and (rest := past_space(position + 1)) < len(text):
            raise json.JSONDecodeError("More follows the end of the list", text, rest)
    except json.JSONDecodeError as error:
        source.line = error.lineno
        raise
