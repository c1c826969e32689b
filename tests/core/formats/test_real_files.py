from pathlib import Path

import pytest

from core.formats.reading import read

FOLDER = Path(__file__).parents[4] / "shared/data/formats"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the shared data is absent")


@pytest.mark.parametrize(
    ("name", "format", "passages", "relations", "unrelated"),
    [
        ("label-studio/export_100_tasks.json", "label-studio", 100, 141, 11),
        ("prodigy/annotations.jsonl", "prodigy", 149 + 4, 263, 0),  # Four rows have two sentences.
        ("doccano/official_export_example.jsonl", "doccano", 1, 3, 0),
        ("doccano/official_import_test.jsonl", "doccano", 1, 3, 0),
        ("brat/ddi", "brat", None, 8, 0),
        ("brat/tutorial", "brat", None, 4 + 4, 0),  # R lines, and the pairs of two equivalence lines.
        ("webanno/0807.1203.tsv", "webanno", None, 76, 0),
        ("webanno/10.1016_j.jmat.2018.12.002.tsv", "webanno", None, 61, 0),
        ("webanno/testSubTokenRelation.tsv", "webanno", 1, 0, 0),
        ("webanno/testSingleStackedNonTokenOverlappingRelationWithoutFeatureValue.tsv", "webanno", 1, 0, 0),
        ("semeval/TEST_FILE.txt", "semeval", 2717, 0, 0),
        ("semeval/TEST_FILE_FULL.TXT", "semeval", 2717, 2263, 454),
        ("opennre/val.txt", "opennre", 1493, 1229, 264),
        ("fewrel/val_pubmed.json", "fewrel", 1000, 1000, 0),
        ("csv/train.csv", "csv", 3000, 3000, 0),
        ("csv/test.csv", "csv", 1000, 1000, 0),
    ],
)
def test_counts(name, format, passages, relations, unrelated, report):
    found = list(read([FOLDER / name], report))
    assert list(report.formats) == [format]
    assert (report.links, report.unrelated) == (relations, unrelated)
    assert passages in (None, len(found))


def test_prodigys_repeats_are_counted(report):
    list(read([FOLDER / "prodigy"], report))
    assert report.notes["Repeated relations, merged"].count == 4


def test_directions(report, facts):
    assert ("polycrystalline", "Descriptor-of", "MgB2") in facts(read([FOLDER / "webanno"], report))
    assert ("chairs", "Product-Producer", "company") in facts(read([FOLDER / "semeval"], report))


def test_brat_sentences_lie_where_they_say(report):
    for passage in read([FOLDER / "brat"], report):
        assert (FOLDER / passage.document).read_text().startswith(passage.text, passage.offset)
