import pytest

from core.errors import RelmarkError
from core.formats.reading import read

FACT = [("Ada", "founded", "Acme")]


def task(*annotations, text="Ada founded Acme.", shift=0):
    spans = [
        {"id": name, "value": {"start": start + shift, "end": start + shift + len(name), "text": name}}
        for name, start in (("Ada", 0), ("Acme", 12))
    ]
    results = [
        {
            "completed_by": person,
            "result": spans + [{"from_id": "Ada", "to_id": "Acme"} | link for link in links],
        }
        for person, links in enumerate(annotations, 1)
    ]
    return {"id": 5, "data": {"title": "A story", "story": text}, "annotations": results}


@pytest.mark.parametrize(("direction", "heads"), [("right", ["Ada"]), ("left", ["Acme"]), ("bi", ["Ada", "Acme"])])
def test_label_studio_directions(direction, heads, load, facts, report):
    passages = load("a.json", [task([{"labels": ["x"], "direction": direction}])])
    assert [head for head, _, _ in facts(passages)] == heads
    assert ("x" in report.relations) == (direction == "bi")


def test_label_studio_counting_utf16(load, facts):
    assert facts(load("a.json", [task([{"labels": ["founded"]}], text="😀 Ada founded Acme.", shift=3)])) == FACT


def test_label_studio_keeps_disagreement_and_drops_cancellations(load):
    row = task([{"labels": ["x"]}], [], [{"labels": ["y"]}])
    row["annotations"][2]["was_cancelled"] = True
    [passage] = load("a.json", [row])
    assert {(link.annotator, link.label) for link in passage.links} == {("1", "x"), ("2", None)}


@pytest.mark.parametrize("links", [[], [{}]])
def test_entities_alone_or_a_nameless_link_label_no_pair(links, load):
    assert load("a.json", [task(links)])[0].answers() == {}


@pytest.mark.parametrize("shift", [3, 5], ids=["code points", "UTF-16"])
def test_doccano_offsets_after_emoji(shift, load, facts):
    text = "😀😀 Ada founded Acme today."
    entities = [
        {"id": start, "start_offset": start + shift, "end_offset": end + shift} for start, end in ((0, 3), (12, 16))
    ]
    row = {"text": text, "entities": entities, "relations": [{"from_id": 0, "to_id": 12, "type": "founded"}]}
    assert facts(load("a.jsonl", [{"text": "Not opened yet."}, row])) == FACT


def test_prodigy_answers_and_sessions(load):
    relation = {
        "head_span": {"start": 0, "end": 3},
        "child_span": {"start": 12, "end": 16},
        "label": "founded",
    }
    row = {"text": "Ada founded Acme.", "spans": [], "relations": [relation], "_session_id": "db-ann"}
    [passage] = load("a.jsonl", [row | {"answer": answer} for answer in ("reject", "accept", "ignore")])
    assert (passage.links[0].annotator, passage.complete) == ("db-ann", True)


def test_brat_keeps_together_what_a_relation_spans(save, report, facts):
    save("a.txt", "Intro here.\r\nAda left. She founded Acme. The end.")
    lines = ["R1\tfounded Arg2:T2 Arg1:T1", "T1\tPER 12 15\tAda", "T2\tORG 34 38\tAcme", "A1\tNegated T1"]
    passages = list(read([save("a.ann", "\r\n".join(lines))], report))
    assert [(passage.text, passage.offset) for passage in passages] == [
        ("Intro here.", 0),
        ("Ada left. She founded Acme.", 13),
        ("The end.", 41),
    ]
    assert facts(passages) == FACT
    assert "Attributes, left out" in report.notes


def test_brat_files_uploaded_apart(save, report, facts):
    ann = "T1\tPER 0 3\tAda\nT2\tORG 12 16\tAcme\nR1\tfounded Who:T1 What:T2\n"
    assert facts(read([save("1/a.txt", "Ada founded Acme."), save("2/a.ann", ann)], report)) == FACT


@pytest.mark.parametrize(
    ("line", "cause"), [("T2\tORG 5 9\tAcme", "mention is 'Acme'"), ("R1\tx Arg1:T1 Arg2:T9", "'T9'")]
)
def test_brat_errors_name_their_line(line, cause, save, load):
    save("a.txt", "Ada founded Acme.")
    with pytest.raises(RelmarkError, match=rf"a\.ann:2: .*{cause}"):
        load("a.ann", f"T1\tPER 0 3\tAda\n{line}\n")


def test_webanno_with_emoji_stacks_and_parts_of_tokens(save, report, tmp_path, facts):
    lines = [
        "#FORMAT=WebAnno TSV 3.3",
        "#T_SP=de.api.lexmorph.type.pos.POS|PosValue",
        "#T_SP=Name|identifier|value",
        "#T_RL=Link|value|BT_Name",
        "#Text=😀",
        "1-1\t0-2\t😀\tX\t_\t_\t_\t_\t",
        "#Text=😀 Ada Lee Acmes",
        "2-1\t3-5\t😀\tX\t_\t_\t_\t_\t",
        "2-2\t6-9\tAda\tN\t*[1]|*[2]\tPER[1]|FIRST\\_NAME[2]\t_\t_\t",
        "2-3\t10-13\tLee\tN\tQ1[1]\tPER[1]\t_\t_\t",
        "2-4\t14-19\tAcmes\tN\t_\t_\t_\t_\t",
        "2-4.1\t14-18\tAcme\t_\t*\tORG\tfounded|owns\t2-2[2_0]|2-2[1_0]\t",
    ]
    save("annotation/a.txt/ann.tsv", "\n".join(lines))
    _, passage = read([tmp_path / "annotation"], report)
    assert facts([passage]) == [*FACT, ("Ada Lee", "owns", "Acme")]
    assert [entity.type for entity in passage.entities] == ["PER", "FIRST_NAME", "ORG"]
    assert (passage.offset, passage.links[0].annotator) == (2, "ann")


@pytest.mark.parametrize(
    "row",
    [
        {"token": ["-LRB-", "Ada", "-RRB-", "Acme"], "relation": "founded"}
        | {"subj_start": 1, "subj_end": 1, "obj_start": 3, "obj_end": 3},
        {
            "token": ["(", "Ada", ")", "Acme"],
            "h": {"pos": [3, 4]},
            "t": {"pos": [1, 2]},
            "relation": "founded(e2,e1)",
        },
        {
            "text": "( Ada ) Acme",
            "h": {"name": "ada", "pos": [2, 5]},
            "t": {"pos": [8, 12]},
            "relation": "founded",
        },
        {
            "founded": [
                {
                    "tokens": ["(", "Ada", " ", ")", "Acme"],
                    "h": ["ada", "Q", [[4], [1, 2]]],
                    "t": ["", "", [[4]]],
                }
            ]
        },
        {
            "tokens": ["(", "Ada", ")", "Acme"],
            "entities": [{"start": 1, "end": 2}, {"start": 3, "end": 4}],
            "relations": [{"head": 0, "tail": 1, "type": "founded"}],
        },
        {"sentence": "( Ada ) Acme", "head": "Ada", "tail": "Acme", "relation": "founded"},
    ],
    ids=["tacred", "opennre tokens", "opennre text", "fewrel", "spert", "records"],
)
def test_research_formats(row, load, facts):
    [passage] = load("a.txt", [row])
    assert (passage.text, facts([passage])) == ("( Ada ) Acme", FACT)
