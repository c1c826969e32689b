import io
import json
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from core.corpus import Entity, Link, Passage, Relation
from core.errors import RelmarkError
from core.formats.checks import checked
from core.formats.reading import read
from core.formats.report import Report
from core.formats.writing import EXPORT_FORMATS, write

quick = settings(
    max_examples=30, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
PIECES = [
    *(
        "Ada",
        "Acme",
        " founded ",
        ". ",
        "😀",
        "👩‍🔬",
        "é",
        "e\u0301",
        "中文。",
        "\r\n",
        "\n",
        "\r",
        "\t",
        " ",
    ),
    *(
        '"',
        "'",
        ",",
        ";",
        "=",
        "-",
        "@",
        "\\n",
        "<r>",
        "</r>",
        "_x000D_",
        "\u2028",
        "\ufeff",
        "\x85",
        "-LRB-",
    ),
]
ADA = Passage("Ada founded Acme.", (Entity(0, 3, "PER"), Entity(12, 16)), (Link(1, 0, "founded by"),), complete=True)
KEEP_EVERY_PASSAGE = ["native", "csv", "xlsx", "label-studio", "doccano", "prodigy", "brat", "huggingface"]
KEEP_ANNOTATORS = ["native", "csv", "xlsx", "label-studio", "prodigy", "huggingface"]


class Unseekable(io.RawIOBase):
    def __init__(self):
        self.content = bytearray()

    def writable(self):
        return True

    def write(self, data):
        self.content += data
        return len(data)


@st.composite
def passages(draw):
    text = draw(st.lists(st.sampled_from(PIECES), min_size=2, max_size=10).map("".join).filter(str.strip))
    bounds = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    spans = draw(st.lists(bounds.map(sorted).map(tuple), min_size=2, max_size=4, unique=True))
    types = st.sampled_from([None, "PER", "two words", "=TYPE"])
    index = st.integers(0, len(spans) - 1)
    labels = st.sampled_from([None, "founded by", "founded_by", "=1+1", "出生地", "a,b"])
    links = draw(st.lists(st.builds(Link, index, index, labels), max_size=4))
    entities = tuple(Entity(*span, draw(types)) for span in spans)
    return checked(Passage(text, entities, tuple(links), draw(st.booleans())), Report(), "")


def exported(rows, format, report=None, relations=()):
    out = Unseekable()
    write(iter(rows), format, out, report or Report(), relations)
    return bytes(out.content)


def round_trip(rows, format):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export" + EXPORT_FORMATS[format].suffix)
        path.write_bytes(exported(rows, format))
        return list(read([path], Report()))


def answers(rows):
    return {
        (row.text, row.entities[first], row.entities[second], answer)
        for row in rows
        for (first, second), answer in row.answers().items()
    }


def entities(rows):
    return {(row.text, entity) for row in rows for entity in row.entities or ()}


@pytest.mark.parametrize("format", [*KEEP_EVERY_PASSAGE, "opennre", "tacred"])
@quick
@given(st.lists(passages(), max_size=3, unique_by=lambda passage: passage.text))
@example([Passage("<r>a & b</r>", (Entity(0, 12), Entity(3, 4)), complete=True)])
@example([Passage("_x000D_ \r\n 1", (Entity(0, 7), Entity(8, 10)), complete=True)])
def test_text_spans_direction_and_label_survive(format, rows):
    rows = [*rows, ADA]
    back = round_trip(rows, format)
    assert answers(back) == answers(rows)
    if format in KEEP_EVERY_PASSAGE:
        assert entities(back) == entities(rows)


@pytest.mark.parametrize("format", ["native", "huggingface"])
def test_ids_and_meta_survive_on_every_part(format):
    row = Passage(
        "Ada founded Acme. Twice.",
        (Entity(12, 16, "ORG", "e", {"kb": [1, None]}), Entity(0, 3, None, 0), Entity(0, 3, "PER")),
        (Link(0, 1, "founded by", "ann", None, 7, {"sure": False}), Link(1, 2, None)),
        id=0,
        meta={"année": 1.5},
        document="a.txt",
        offset=40,
    )
    assert round_trip([row], format) == [row]


@pytest.mark.parametrize("format", KEEP_EVERY_PASSAGE)
def test_a_passage_keeps_its_place_and_is_not_split_again(format):
    row = replace(ADA, text=ADA.text + " It grew.", id="7", document="a.txt", offset=40)
    [back] = round_trip([row], format)
    assert (back.text, back.id, back.document, back.offset) == (row.text, "7", "a.txt", 40)


@pytest.mark.parametrize("format", KEEP_EVERY_PASSAGE)
def test_raw_text_still_needs_entities(format):
    [back] = round_trip([Passage("Nothing yet.")], format)
    assert (back.text, back.entities, back.complete) == ("Nothing yet.", None, False)


@pytest.mark.parametrize("format", sorted(set(EXPORT_FORMATS) - {"triples"}))
def test_annotators_are_kept_or_their_loss_is_counted(format):
    row = replace(ADA, links=(Link(1, 0, "founded by", "ann"), Link(0, 1, None, "bob")))
    found = {(link.annotator, link.label) for back in round_trip([row], format) for link in back.links}
    if format in KEEP_ANNOTATORS:
        assert found == {("ann", "founded by"), ("bob", None)}
    else:
        exported([row], format, report := Report())
        assert found == {(None, "founded by")}
        assert report.notes["Annotators' names, left out, and their labels pooled"].count == 2


@pytest.mark.parametrize("format", sorted(set(EXPORT_FORMATS) - {"triples"}))
def test_a_suggestion_never_comes_back_as_a_label(format):
    guessed = replace(ADA, text="Bob founded Acme.", links=(Link(1, 0, "founded by", probability=0.9),))
    assert answers(round_trip([guessed, ADA], format)) == answers([ADA])


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_an_empty_project_exports(format):
    exported([], format)


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(RelmarkError, match="native, csv"):
        exported([], "xml")


def test_cells_never_become_formulas():
    row = Passage("=SUM(A1) @b", (Entity(0, 8), Entity(9, 11)), (Link(0, 1, "+x"),))
    assert b"'=SUM(A1) @b,'=SUM(A1),0,8,,'@b,9,11,,'+x" in exported([row], "csv")
    with zipfile.ZipFile(io.BytesIO(exported([row], "xlsx"))) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_a_full_sheet_continues_on_the_next(monkeypatch):
    monkeypatch.setattr("core.formats.tables.writing._ROWS_IN_A_SHEET", 2)
    rows = [replace(ADA, text=f"{ADA.text} {number}") for number in range(5)]
    assert answers(round_trip(rows, "xlsx")) == answers(rows)


def test_label_studio_gets_one_record_for_an_ordered_pair():
    [task] = json.loads(exported([replace(ADA, links=(Link(0, 1, "a"), Link(0, 1, "b")))], "label-studio"))
    results = task["annotations"][0]["result"]
    assert [result["labels"] for result in results if result["type"] == "relation"] == [["a", "b"]]


def test_a_document_lies_in_one_split():
    import pyarrow.parquet

    rows = [replace(ADA, document=f"d{number % 40}", offset=number) for number in range(120)]
    content = exported(rows, "huggingface", relations=[Relation("founded by", "who began it")])
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert "| founded by | 120 | who began it |" in archive.read("README.md").decode()
        splits = [
            set(pyarrow.parquet.read_table(archive.open(f"data/{split}.parquet"))["document"].to_pylist())
            for split in ("train", "validation", "test")
        ]
    assert sum(map(len, splits)) == 40


def test_triples_are_distinct_and_keep_their_evidence():
    pair = (Entity(0, 3, "PER"), Entity(8, 11))
    rows = [
        Passage("Bob wed Ada", pair, (Link(0, 1, "spouse", "ann"), Link(1, 0, "spouse", "cy")), document="d"),
        Passage("Ada and Bob", pair, (Link(0, 1, "spouse", probability=0.8),)),
        Passage("Ada met Cyd", pair, (Link(0, 1, None),)),
    ]
    triple = json.loads(exported(rows, "triples", relations=[Relation("spouse", symmetric=True)]))
    assert (triple["head"], triple["relation"], triple["tail"]) == ("Ada", "spouse", "Bob")
    labelled, guessed = triple["evidence"]
    assert (labelled["document"], labelled["head"], labelled["annotators"]) == ("d", [8, 11], ["ann", "cy"])
    assert (guessed["source"], guessed["probability"]) == ("model", 0.8)
