"""Whatever comes in, the result is sound passages or a message."""

import contextlib
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.corpus import Entity, Link, Passage
from core.errors import RelmarkError
from core.formats.native import from_row, to_row
from core.formats.reading import read
from core.formats.report import Report
from core.formats.writing import EXPORT_FORMATS, write

quick = settings(
    max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
ROW = Passage("😀 Ada founded Acme.", (Entity(2, 5, "PER"), Entity(14, 18)), (Link(1, 0, "by", "ann"),), id=1)
ODD_VALUES = [None, True, -1, 10**30, 1.5, float("nan"), "", " ", "x", "\0", "\ud83d", [], [[]], {}, {"a": 1}]
TEXT_SAMPLES = {
    "a.tsv": "#FORMAT=WebAnno TSV 3.3\n#T_SP=S|value\n#T_RL=R|value|BT_S\n\n#Text=Ada Acme\n"
    "1-1\t0-3\tAda\tPER[1]\t_\t_\t\n1-2\t4-8\tAcme\tORG\tfounded\t1-1[1_0]\t\n",
    "a.txt": '1\t"<e1>Ada</e1> founded <e2>Acme</e2>."\nfounded(e1,e2)\nComment:\n',
    "a.ann": "T1\tPER 0 3\tAda\nT2\tORG 4 6;7 8\tAc e\nR1\tfounded Arg1:T1 Arg2:T2\n*\tSame T1 T2\n",
    "a.json": '{"by": [{"tokens": ["Ada", "Acme"], "h": ["a", "Q", [[0]]], "t": ["b", "Q", [[1]]]}]}',
}


def sample(format):
    write([ROW], format, out := io.BytesIO(), Report())
    return out.getvalue()


def assert_sound(passages):
    for passage in passages:
        row = json.loads(json.dumps(to_row(passage), ensure_ascii=False, allow_nan=False).encode())
        assert from_row(row, Report(), "").answers() == passage.answers()


def try_reading(name, content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_text("Ada Acme")
        Path(folder, name).write_bytes(content)
        try:
            passages = list(read([Path(folder, name)], Report()))
        except RelmarkError as error:
            assert name in str(error)
            str(error).encode()
        else:
            assert_sound(passages)


def spoiled(value):
    """The value with each of its parts in turn replaced by each odd one."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value:
            yield {other: inner for other, inner in value.items() if other != key}
            yield from (value | {key: inner} for inner in spoiled(value[key]))
    elif isinstance(value, list) and value:
        yield from ([inner, *value[1:]] for inner in spoiled(value[0]))


@pytest.mark.parametrize("format", ["native", "label-studio", "doccano", "prodigy", "opennre", "tacred"])
def test_any_field_may_hold_anything(format):
    for value in list(spoiled(json.loads(sample(format))))[::2]:
        try_reading("a.json", json.dumps(value).encode())


def test_a_row_of_the_api_may_hold_anything():
    for value in spoiled(to_row(ROW) | {"meta": {"a": [1]}, "document": "d", "offset": 1}):
        with contextlib.suppress(RelmarkError):
            assert_sound([from_row(value, Report(), "row 1")])


@pytest.mark.parametrize("name", [*TEXT_SAMPLES, "csv", "xlsx", "brat", "huggingface", "label-studio"])
@quick
@given(st.floats(0, 1), st.sampled_from([0, 1, 5, 10_000]), st.binary(max_size=3))
def test_any_bytes_may_be_damaged(name, where, removed, added):
    content = TEXT_SAMPLES[name].encode() if name in TEXT_SAMPLES else sample(name)
    at = int(where * len(content))
    name = name if name in TEXT_SAMPLES else "a" + EXPORT_FORMATS[name].suffix
    try_reading(name, content[:at] + added + content[at + removed :])
