"""What Label Studio 1.23.2 does to our export. benchmarks/label_studio_import.py runs the real one."""

import io
import json

from core.corpus import Entity, Link, Passage
from core.formats.report import Report
from core.formats.writing import write


def task(*links):
    out = io.BytesIO()
    write([Passage("Ada founded Acme.", (Entity(0, 3), Entity(12, 16)), links)], "label-studio", out, Report())
    return json.loads(out.getvalue())[0]


def test_a_prediction_that_is_only_an_id_leaves_the_entities_to_be_found(load, report):
    [passage] = load("a.json", [task() | {"annotations": [], "predictions": [1]}])
    assert passage.entities is None
    assert report.notes["Predictions of which the file has only the id, left out"].count == 1


def test_annotators_keep_their_labels_when_an_annotation_is_deleted_and_another_added(load):
    row = task(Link(0, 1, "a", "ann"), Link(0, 1, "b", "bob"))
    first, second = (one | {"id": 70, "import_id": one["id"], "completed_by": 9} for one in row["annotations"])
    row["annotations"] = [second, first | {"id": 1, "import_id": None}]
    [passage] = load("a.json", [row])
    assert {(link.annotator, link.label) for link in passage.links} == {("bob", "b"), ("9", "a")}


def test_annotations_are_not_ground_truth():
    assert task(Link(0, 1, "a"))["annotations"][0]["ground_truth"] is False
