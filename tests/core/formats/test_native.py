import gzip
import json
import subprocess
import sys

import pytest

from core.corpus import Entity, Link, Passage
from core.errors import RelmarkError
from core.formats.native import from_row, read_passages, to_row

ROW = {"text": "Ada founded Acme.", "entities": [{"start": 12, "end": 16}, {"start": 0, "end": 3}]}
LINK = {"head": 0, "tail": 1, "label": "founded by"}


@pytest.mark.parametrize(
    ("more", "answers"),
    [
        ({}, 0),
        ({"relations": []}, 1),
        ({"relations": [], "partial": True}, 0),
        ({"relations": [LINK | {"label": None}], "partial": True}, 1),
        ({"relations": [LINK | {"source": "model", "probability": 0.9}]}, 0),
    ],
)
def test_which_pairs_are_labelled(more, answers, report):
    assert list(from_row(ROW | more, report, "row 1").answers().values()) == [frozenset()] * answers


def test_entities_found_later_are_not_unrelated(report):
    passage = from_row({"text": "Ada left. Bob too.", "relations": []}, report, "row 1")
    assert (passage.entities, passage.complete) == (None, False)


def test_links_are_tidied_and_the_report_says_so(load, report):
    links = [
        LINK,
        LINK | {"label": " founded by "},
        LINK | {"tail": 0},
        LINK | {"label": "NA", "annotator": "b"},
    ]
    [passage] = load("a.jsonl", [ROW | {"relations": links}])
    assert passage.links == (Link(0, 1, "founded by"), Link(0, 1, None, "b"))
    assert report.lines()[1:] == [
        "Repeated relations, merged: 1 (a.jsonl:1)",
        "Relations of an entity to itself, left out: 1 (a.jsonl:1)",
        'Labels "NA", read as no relation: 1 (a.jsonl:1)',
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text": "Ada"}, "12 to 16 in a text of 3"),
        ({"text": " " * 20}, "blank"),
        ({"text": "x" * 20_001}, "limit is 20,000"),
        ({"text": ROW["text"] + "\0"}, "NUL"),
        ({"text": ROW["text"] + "\ud83d"}, "surrogate"),
        ({"entities": [{"start": 1, "end": 1}]}, "1 to 1"),
        ({"entities": [{"start": True, "end": 2}]}, "whole number"),
        ({"entities": [{"start": 0, "end": 2}] * 201}, "limit is 200"),
        ({"relations": [LINK | {"head": -1}]}, "entity -1"),
        ({"relations": [LINK | {"label": " "}]}, "blank"),
        ({"relations": [{"head": 0, "tail": 1}]}, 'no "label"'),
        ({"meta": {"a": [float("nan")]}}, "nan"),
        ({"partial": "yes"}, "true or false"),
    ],
)
def test_a_broken_row_names_its_line_and_cause(change, cause, load):
    with pytest.raises(RelmarkError, match=rf"a\.jsonl:2: .*{cause}"):
        load("a.jsonl", [ROW, ROW | change])


def test_broken_json_names_its_line(load):
    with pytest.raises(RelmarkError, match=r"a\.jsonl:3: The JSON is broken"):
        load("a.jsonl", json.dumps(ROW) + '\n\n{"text": "cut')
    with pytest.raises(RelmarkError, match=r"a\.json:2 .*cut short"):
        load("a.json", f"[\n{json.dumps(ROW)}")


def test_rows_say_how_much_they_label():
    entities = (Entity(0, 1), Entity(1, 2))
    assert to_row(Passage("ab")) == {"text": "ab"}
    assert "relations" not in to_row(Passage("ab", entities))
    assert "partial" not in to_row(Passage("ab", entities, complete=True))
    predicted = to_row(Passage("ab", entities, complete=True), predicted=True)
    assert (predicted["relations"], predicted["partial"]) == ([], True)
    guess = to_row(Passage("ab", entities, (Link(0, 1, "x", probability=0.0),)))["relations"][0]
    assert (guess["source"], guess["probability"]) == ("model", 0.0)


def test_offsets_that_look_shifted_are_pointed_out(load, report):
    load("a.jsonl", [ROW | {"text": "Zoe\u0308 founded Acme."}])
    assert "check the offsets: 1 (a.jsonl:1)" in report.lines()[1]


def test_gzip(save):
    [passage] = read_passages(save("a.jsonl.gz", gzip.compress(json.dumps(ROW).encode())))
    assert passage.entities == (Entity(12, 16), Entity(0, 3))


def test_heavy_libraries_wait_until_they_are_needed():
    code = (
        "import sys, core.formats.reading, core.formats.writing, core.rawtext.entities;"
        "assert not {'torch', 'pandas', 'pyarrow', 'xlsxwriter'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
