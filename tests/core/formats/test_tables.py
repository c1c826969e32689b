import json

import pytest

from core.corpus import Relation
from core.errors import RelmarkError
from core.formats.reading import UnclearColumnsError, read
from core.formats.relations import read_relations

FACT = [("Zoë", "founded", "Acme")]


@pytest.mark.parametrize(
    "content",
    [
        "text,head,tail,label\nZoë founded Acme.,Zoë,Acme,founded\n",
        "Our labels\r\n\r\nSentence;Subject;Object;RELATION\r\n;;;\r\nZoë founded Acme.;Zoë ;acme;founded\r\n",
        'text\thead\ttail\tlabel\n"Zoë" founded Acme.\tZoë\tAcme\tfounded\n',
        "text,head_start,head_end,tail_start,tail_end,label\nZoë founded Acme.,0,3,12.0,16,founded\n",
        "text,head,head_start,tail,tail_start,label\n😀 Zoë founded Acme.,Zoë,3,Acme,15,founded\n",
        "text,head,head_start,head_end,tail,label\nZoë founded Acme.,Zoë,1,3,Acme,founded\n",
        "text,head,tail,label\nZoë founded Acme for Acmes.,Zoe\u0308,Acme,founded\n",
        "text,head,head_start,tail,tail_start,label\n  Zoë founded Acme .,Zoë ,0, Acme,12,founded\n",
        'sentence,relation\n<e2>Zoë</e2> founded <e1>Acme</e1>.,"founded(e2,e1)"\n',
    ],
)
def test_tables_as_people_write_them(content, load, facts):
    assert facts(load("a.csv", content)) == FACT


def test_a_table_named_txt(load, facts):
    assert facts(load("a.txt", "text\thead\ttail\tlabel\nZoë founded Acme.\tZoë\tAcme\tfounded\n")) == FACT


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Ada met Ada at Acme,Ada,,Acme,x", "occurs 2 times"),
        ("Ada founded Acme,Bob,,Acme,x", "does not occur"),
        ("Ada founded Acme,Ada,5,Acme,x", "text at offset 5"),
        ("Ada founded Acme,Ada,1.000,Acme,x", "whole number"),
        ("Ada, too, founded Acme,Ada,0,Acme,x", "7 cells"),
        ("Ada founded Acme,Ada,0,,x", "lacks its head or its tail"),
        ('"Ada founded Acme,Ada,0,Acme,x', "quotes"),
        (",Ada,0,Acme,x", "text is blank"),
    ],
)
def test_what_is_ambiguous_is_not_guessed(row, cause, load):
    with pytest.raises(RelmarkError, match=rf"a\.csv:3: .*{cause}"):
        load("a.csv", f"text,head,head_start,tail,label\nA b,A,0,b,x\n{row}\n")


@pytest.mark.parametrize("first", ["Satz", "text"])
def test_unclear_headers_can_be_chosen(first, load, facts):
    content = f"{first};Wer;Was;Art\nZoë founded Acme.;Zoë;Acme;founded\n"
    with pytest.raises(UnclearColumnsError) as error:
        load("a.csv", content)
    assert error.value.headers == [first, "Wer", "Was", "Art"]
    columns = {"text": first, "head": "Wer", "tail": "Was", "label": "Art"}
    assert facts(load("a.csv", content, columns=columns)) == FACT
    assert load("a.csv", content, columns={"text": first})[0].entities is None


def test_rows_of_one_text_join_and_other_pairs_stay_unlabelled(load):
    text = "Ada and Bob run Acme"
    [passage] = load("a.csv", f"text,head,tail,label\n{text},Ada,Acme,runs\n{text},Bob,Acme,\n")
    assert (len(passage.entities), len(passage.answers())) == (3, 1)


def test_a_text_column_is_split(load):
    first, second = load("a.csv", "id,text,year\n7,Ada left. Bob came.,1990\n")
    assert (second.text, second.offset, second.entities) == ("Bob came.", 10, None)
    assert (first.document, first.meta) == ("a.csv#7", {"year": "1990"})


def test_a_lone_column_may_hold_commas(load):
    assert load("a.csv", "text\nAda, Bob, and Cy left.\n")[0].text == "Ada, Bob, and Cy left."


def test_a_spreadsheets_error_names_its_sheet_and_row(tmp_path, report):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet = book.add_worksheet("Labels")
        sheet.write(1, 1, "Our labels")
        sheet.write_row(3, 1, ["Text", "Head", "Tail", "Label"])
        sheet.write_row(4, 1, ["Zoë was born in 1990", "Zoë", 1990, "born"])
        sheet.write_row(5, 1, ["Zoë left", "Bob", "left", "x"])
    passages = read([tmp_path / "a.xlsx"], report)
    with pytest.raises(RelmarkError, match=r"a\.xlsx:6 sheet Labels"):
        list(passages)


def test_hugging_face_classes_become_their_names(tmp_path, report, facts):
    import pyarrow.parquet

    features = {"relation": {"_type": "ClassLabel", "names": ["Other", "founded(e1,e2)"]}}
    table = pyarrow.table(
        {"sentence": ["<e1>Zoë</e1> founded <e2>Acme</e2>."], "relation": [1]},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    with pyarrow.ipc.new_stream(str(tmp_path / "b.arrow"), table.schema) as writer:
        writer.write_table(table)
    assert facts(read([tmp_path], report)) == FACT * 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "r.json",
            '[{"name": "spouse", "description": "wed", "symmetric": true, "head_types": ["A", "B"]}, "owns"]',
        ),
        ("r.csv", 'Schema\nName;Description;Symmetric;Head types\nspouse;wed;Yes;"A, B"\n\nowns\nOther;;;\n'),
    ],
)
def test_relations_files(name, content, save):
    assert read_relations(save(name, content)) == [
        Relation("spouse", "wed", True, ("A", "B")),
        Relation("owns"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("r.json", '[{"description": "x"}]', '"name" is missing or null'),
        ("r.json", '[{"name": "a"}, {"name": "a", "description": "x"}]', "twice"),
        ("r.json", '[{"name": "a", "aliases": "b"}]', "a list"),
        ("r.json", "[]", "no relations"),
        ("r.csv", "a,b\nc,d\n", "No column"),
        ("r.csv", "name,symmetric\na,maybe\n", "yes or no"),
    ],
)
def test_broken_relations_files(name, content, cause, save):
    with pytest.raises(RelmarkError, match=f"{name}.*{cause}"):
        read_relations(save(name, content))
