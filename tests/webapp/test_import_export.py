from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.corpus import Relation
from core.errors import NotFoundError, RelmarkError
from core.formats.reading import read
from tests.support import Team
from webapp.services import importing, relations

ROW = {
    "text": "Ada founded Acme in Leeds.",
    "entities": [{"start": 0, "end": 3, "type": "PER"}, {"start": 12, "end": 16}, {"start": 20, "end": 25}],
}
_projects = count()


@st.composite
def rows(draw):
    text = draw(st.text("ab é😀中\n<\"'", min_size=6, max_size=20)) + "x"
    spans = draw(st.lists(st.tuples(st.integers(0, 3), st.integers(4, len(text))), max_size=4, unique=True))
    row = {"text": text, "entities": [{"start": start, "end": end} for start, end in spans]}
    row |= draw(
        st.fixed_dictionaries({}, optional={"id": st.integers(1, 9) | st.just("x"), "meta": st.just({"k": [1]})})
    )
    if draw(st.booleans()):
        ends = st.permutations(range(len(spans))).map(lambda order: tuple(order[:2]))
        links = draw(st.sets(st.tuples(ends, st.sampled_from(["owns", "likes"])), max_size=4)) if spans[1:] else ()
        row["relations"] = [{"head": head, "tail": tail, "label": label} for (head, tail), label in sorted(links)]
        if 0 < len({frozenset(ends) for ends, _ in links}) < len(spans) * (len(spans) - 1) / 2 and draw(st.booleans()):
            row["partial"] = True
    return row


def in_order(row):
    if "relations" not in row:
        return row
    return row | {"relations": sorted(row["relations"], key=lambda link: (link["head"], link["tail"], link["label"]))}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(rows(), min_size=1, max_size=5))
def test_rows_come_back_as_they_went_in_and_importing_twice_doubles_nothing(home, rows):
    team = Team(home, f"project {next(_projects)}")
    rows = [*rows, rows[0]]
    team.import_rows(rows)
    again = team.import_rows(rows)
    assert (again.new_passages, again.new_labels) == (0, 0)
    assert [in_order(row) for row in team.export()] == rows


def test_a_partial_row_keeps_its_unlabelled_and_its_unrelated_pairs(home):
    team = Team(home)
    row = ROW | {"relations": [{"head": 0, "tail": 2, "label": None}], "partial": True}
    team.import_rows([row])
    assert team.export() == [row]
    assert (team.project.labelled_count, team.project.pair_count) == (1, 3)


def test_labels_can_follow_their_text(home):
    team = Team(home)
    row = ROW | {"relations": [{"head": 1, "tail": 0, "label": "founded by", "annotator": "first", "id": "R1"}]}
    team.import_rows([row], with_labels=False)
    assert team.export() == [ROW]
    team.import_rows([row])
    assert team.export() == [row]


def test_a_models_relations_are_never_imported_as_labels(home):
    team = Team(home)
    team.import_rows(
        [ROW | {"relations": [{"head": 1, "tail": 0, "label": "x", "source": "model", "probability": 0.9}]}]
    )
    assert team.export() == [ROW]


def test_importing_a_projects_own_export_adds_nothing(team):
    team.work()
    for number, card in enumerate(team.cards("ann", 30)):
        team.answer("ann", card, *[("born in", False)][: number % 2])
    before = team.export(every_annotator=True)
    result = team.import_rows(team.export())
    assert (result.new_passages, result.new_labels) == (0, 0)
    assert team.export(every_annotator=True) == before


def test_a_broken_file_changes_nothing(home, tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(
        '{"text": "a b", "entities": []}\n' * 3000 + '{"text": "a", "entities": [{"start": 0, "end": 9}]}\n'
    )
    with pytest.raises(RelmarkError, match="3001"):
        importing.import_corpus(home, "news", lambda report: read([path], report), importing.Options())
    with pytest.raises(NotFoundError):
        Team(home).export()


def test_an_import_fills_in_descriptions_and_overwrites_none(team):
    row = ROW | {"relations": [{"head": 0, "tail": 1, "label": "owns"}]}
    team.import_rows([row])
    team.import_rows([row], [Relation("owns", "the head owns the tail"), Relation("born in", "something else")])
    described = {stored.name: stored.relation.description for stored, _ in relations.listed(team.member("ann"))}
    assert (described["owns"], described["born in"]) == ("the head owns the tail", "the person was born in the place")


def test_labels_find_a_relation_that_is_renamed_proposed_or_in_another_case(team):
    row = ROW | {"relations": [{"head": 0, "tail": 1, "label": "owns"}, {"head": 0, "tail": 2, "label": "Born In"}]}
    team.set_rules(relations_need_approval=True)
    relations.add(team.member("ann"), Relation("owns"))
    team.import_rows([row])
    relations.edit(team.member("ada"), team.relation_id("owns"), Relation("possesses"))
    assert team.import_rows([row]).new_labels == 0
    assert [link["label"] for link in team.export()[-1]["relations"]] == ["possesses", "born in"]


def test_a_round_trip_credits_nobody_with_anothers_answer(home):
    first, second = Team(home, "first"), Team(home, "second")
    said = [(0, 1, "owns", "ann"), (0, 2, None, "bo"), (1, 2, None, "bo")]
    first.import_rows(
        [ROW | {"relations": [dict(zip(("head", "tail", "label", "annotator"), s, strict=True)) for s in said]}]
    )
    second.import_rows(first.export())
    assert second.export(every_annotator=True) == first.export(every_annotator=True)
