import pytest

from core.errors import RelmarkError
from core.formats.reading import read
from core.rawtext.terms import Term
from db.projects import EntityFinding
from tests.support import RELATIONS, Team
from webapp.services import asking, cards, entities, importing
from webapp.services.entities import EntityEdit, LabelsAtStakeError

TEXT = "Ada Quill, born in Leeds, founded Acme."
ADA, ADA_QUILL, LEEDS, ACME = (0, 3), (0, 9), (19, 24), (34, 38)


@pytest.fixture
def team(home):
    team = Team(home)
    marked = [{"start": start, "end": end} for start, end in (ADA, ACME)]
    team.import_rows(
        [{"text": TEXT, "entities": marked, "relations": [{"head": 1, "tail": 0, "label": "founded by"}]}], RELATIONS
    )
    team.staffed().work()
    return team


def edit(team, version, index, span, **options):
    return entities.edit(team.member("ann"), EntityEdit(1, version, index, span, **options), "tab")


def exported(team):
    (row,) = team.export()
    mentions = [TEXT[entity["start"] : entity["end"]] for entity in row["entities"]]
    return mentions, [
        (mentions[r["head"]], r["label"], mentions[r["tail"]]) for r in row.get("relations", ()) if r["label"]
    ]


def test_an_added_entity_gets_pairs_with_suggestions(team):
    _, changed = edit(team, 0, None, LEEDS, type="LOC")
    team.work()
    hand = cards.lease(team.member("ann"), 0, cards.Screen("tab", changed)).cards
    assert {(card["head"]["text"], card["tail"]["text"]) for card in hand} == {("Ada", "Leeds"), ("Leeds", "Acme")}
    assert next(card for card in hand if card["head"]["text"] == "Ada")["suggestions"][0]["name"] == "born in"
    assert exported(team) == (["Ada", "Acme", "Leeds"], [("Acme", "founded by", "Ada")])


def test_resizing_keeps_the_label_and_encodes_the_pair_again(team):
    (vectors,) = (team.home.path / "vectors").glob("*/*.bin")
    before = vectors.read_bytes()
    edit(team, 0, 0, ADA_QUILL, type="PER")
    team.work()
    assert exported(team) == (["Ada Quill", "Acme"], [("Acme", "founded by", "Ada Quill")])
    assert len(vectors.read_bytes()) == 2 * len(before)


def test_deleting_asks_first_and_marking_again_brings_the_label_back(team):
    edit(team, 0, None, LEEDS)
    with pytest.raises(LabelsAtStakeError, match="1"):
        edit(team, 1, 0, None)
    edit(team, 1, 0, None, confirmed=True)
    team.work()
    (card,) = cards.lease(team.member("ann"), 5, cards.Screen("tab")).cards
    team.answer("ann", card, ("headquartered in", True))
    assert exported(team) == (["Acme", "Leeds"], [("Acme", "headquartered in", "Leeds")])
    assert (team.project.labelled_count, team.project.pair_count) == (1, 1)
    edit(team, 2, None, ADA)
    assert ("Acme", "founded by", "Ada") in exported(team)[1]
    assert (team.project.labelled_count, team.project.pair_count) == (2, 3)


@pytest.mark.parametrize(
    ("version", "index", "span", "cause"),
    [
        (5, None, LEEDS, "Someone else"),
        (0, None, ADA, "already"),
        (0, None, (30, 99), "Select"),
        (0, 7, LEEDS, "no such entity"),
        (0, 0, (38, 39), "past another"),
    ],
)
def test_a_bad_edit_changes_nothing(team, version, index, span, cause):
    with pytest.raises(RelmarkError, match=cause):
        edit(team, version, index, span)
    assert exported(team) == (["Ada", "Acme"], [("Acme", "founded by", "Ada")])


def test_raw_text_becomes_cards_with_their_neighbours(home, tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("It was a cold year. Aspirin eases a headache. Nobody knew why.")
    finding = EntityFinding(None, (Term("aspirin", "drug"), Term("headache", "symptom")))
    importing.import_corpus(
        home, "news", lambda report: read([path], report), importing.Options(RELATIONS, entity_finding=finding)
    )
    team = Team(home).staffed()
    team.work()
    (card,) = team.cards("ann")
    assert (card["head"]["type"], card["tail"]["text"]) == ("drug", "headache")
    assert cards.context(team.member("ann"), card["passage"]) == (["It was a cold year."], ["Nobody knew why."])
    team.answer("ann", card, ("created", False))
    before = team.export()
    result = team.import_rows(before)
    assert (result.new_passages, result.new_labels, team.export()) == (0, 0, before)


def test_an_export_made_between_edits_comes_back_to_its_own_pairs(team):
    edit(team, 0, None, LEEDS)
    edit(team, 1, 0, None, confirmed=True)
    (row,) = team.export()
    edit(team, 2, None, ADA)
    result = team.import_rows([row | {"relations": [{"head": 0, "tail": 1, "label": "headquartered in"}]}])
    assert (result.new_passages, result.new_labels) == (0, 1)
    assert sorted(exported(team)[1]) == [("Acme", "founded by", "Ada"), ("Acme", "headquartered in", "Leeds")]


def test_an_answer_that_comes_after_its_entity_was_deleted_is_kept_and_its_author_told(team):
    _, (late, _) = edit(team, 0, None, LEEDS)
    edit(team, 1, 2, None)
    with pytest.raises(RelmarkError, match="is kept"):
        team.answer("bo", {"id": late}, ("born in", False))
    edit(team, 2, None, LEEDS)
    assert ("Ada", "born in", "Leeds") in exported(team)[1]


def test_the_limit_on_pairs_to_predict_counts_those_of_found_entities(team):
    team.import_rows([], entity_finding=EntityFinding(None, (Term("aspirin", "drug"),)))
    with team.working(), pytest.raises(RelmarkError, match="2,000 pairs"):
        asking.ask(team.home, team.project.id, "predict", rows=[{"text": "aspirin, " * 20}] * 11)
