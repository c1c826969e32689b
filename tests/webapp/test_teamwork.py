import pytest

from core.corpus import Relation
from core.errors import ForbiddenError
from core.formats.native import read_passages
from core.formats.reading import read
from db.browsing import Filters
from tests.core.test_agreement import cohen_kappa_score, library_alpha
from tests.support import PASSAGES, SHARED_DATA, Team, gold
from webapp.services import browsing, cards, importing, relations, statistics, teamwork

BORN, CREATED = ("born in", False), ("created", False)


def to_review(team):
    return cards.lease_for_review(team.member("rae"), 50, cards.Screen("review")).cards


def test_a_share_of_the_pairs_goes_to_a_second_person_who_sees_nothing_of_the_first(team):
    team.import_demo(150)
    team.set_rules(overlap_share=0.3)
    first = {card["id"]: card for card in team.label_all("ann")}
    team.work()
    assert team.cards("ann") == []
    second = team.label_all("bo")
    assert 0.2 < len(second) / len(first) < 0.4
    assert all(card == first[card["id"]] for card in second)
    assert team.cards("rae") == to_review(team) == []
    assert statistics.of_project(team.member("rae")).agreement.alpha == 1


def test_a_disagreement_waits_for_a_reviewer_whose_word_is_final(team):
    team.set_rules(overlap_share=1, overlap_people=3)
    team.work()
    (card,) = team.cards("ann", 1)
    team.answer("ann", card, BORN)
    team.answer("rae", card, BORN)
    team.answer("bo", card, CREATED)
    assert team.final(card) == [BORN]
    (disputed,) = to_review(team)
    assert [opinion["people"] for opinion in disputed["opinions"]] == [["ann", "rae"], ["bo"]]
    with pytest.raises(ForbiddenError):
        team.answer("bo", card, CREATED, review=True)
    team.answer("rae", card, CREATED, review=True)
    team.answer("ann", card)
    assert (team.final(card), to_review(team)) == ([CREATED], [])
    people = statistics.of_project(team.member("rae")).people
    assert {person.name: person.accuracy for person in people} == {"ann": 0, "bo": 1, "rae": 0}
    team.answer("rae", card, kind="undo", review=True)
    assert len(to_review(team)) == 1


def test_the_directions_of_a_symmetric_relation_agree(team):
    team.work()
    (card,) = team.cards("ann", 1)
    team.answer("ann", card, ("married to", False))
    team.answer("bo", card, ("married to", True))
    assert to_review(team) == []


def test_a_flag_takes_a_card_to_the_reviewer_with_its_comment(team):
    team.work()
    (card,) = team.cards("ann", 1)
    team.answer("ann", card, kind="flag", comment="Is this a person?")
    assert card["id"] not in [other["id"] for other in team.label_all("bo")]
    assert "1 that wait for a reviewer" in cards.lease(team.member("bo"), 5).reason
    assert to_review(team)[0]["flags"] == [{"by": "ann", "comment": "Is this a person?"}]
    team.answer("rae", card, review=True)
    assert (team.final(card), to_review(team)) == ([], [])


def test_assigned_documents_go_to_their_people(home):
    team = Team(home)
    team.import_demo(0)
    entities = [{"start": 0, "end": 1}, {"start": 2, "end": 3}]
    names = ("a1", "a1", "a2", "b")
    team.import_rows([{"text": f"a b {name}", "entities": entities, "document": name} for name in names])
    assert teamwork.assign(team.staffed().member("ada"), "a*", ["ann", "bo"]) == 2
    team.work()
    (open_to_all,) = team.cards("rae")
    team.answer("rae", open_to_all)
    assert "assigned to other people" in cards.lease(team.member("rae"), 5).reason
    assert [[card["text"][4:] for card in team.cards(name)] for name in ("ann", "bo")] == [["a1", "a1"], ["a2"]]


def test_blind_cards_hide_the_suggestions_and_are_reported_apart(team):
    team.set_rules(blind_share=0.5)
    team.work()
    hand = team.cards("ann")
    assert {(card["blind"], bool(card["suggestions"])) for card in hand} == {(True, False), (False, True)}
    for card in hand:
        said = (
            [(s["name"], s["reversed"]) for s in card["suggestions"][:1] if s["name"]]
            if not card["blind"]
            else [BORN, CREATED]
        )
        team.answer("ann", card, *said, duration_ms=1500)
    (person,) = statistics.of_project(team.member("rae")).people
    assert (person.answers, person.median_seconds, person.accepted, person.accepted_unseen) == (len(hand), 1.5, 1, 0)


def test_withdrawing_a_persons_labels_can_be_undone(team):
    theirs, _ = team.label_all("ann", 10), team.label_all("bo")
    before = team.export()
    assert teamwork.set_withdrawn(team.member("ada"), "ann", True) == 10
    team.work()
    assert team.final(theirs[0]) is None
    assert {card["id"] for card in team.cards("bo")} == {card["id"] for card in theirs}
    teamwork.set_withdrawn(team.member("ada"), "ann", False)
    assert team.export() == before
    assert team.project.labelled_count == team.project.pair_count


def test_one_key_finishes_a_sentence_and_one_undo_takes_it_back(team):
    team.work()
    hand = team.cards("ann")
    text = next(passage.text for passage in PASSAGES[:40] if len(passage.entities) == 3)
    related, current, rest = (card for card in hand if card["text"] == text)
    team.answer("ann", related, BORN, key="one")
    team.answer("ann", current, kind="rest", key="two")
    assert [team.final(card) for card in (related, current, rest)] == [[BORN], [], []]
    team.answer("ann", current, kind="undo", key="three")
    assert [team.final(card) for card in (related, current, rest)] == [[BORN], None, None]


def test_browsing_filters(team):
    labelled = team.label_all("ann", 30)

    def found(**filters):
        pages = [browsing.page(team.member("rae"), Filters(**filters), number)[0] for number in range(5)]
        return {card["id"] for page in pages for card in page}

    assert found(annotator="ann") == found(state="labelled") == {card["id"] for card in labelled}
    assert found(state="unrelated") == {card["id"] for card in labelled if not gold(card)}
    name = next(gold(card)[0].name for card in labelled if gold(card))
    assert found(relation_id=team.relation_id(name)) == {c["id"] for c in labelled if name in dict(gold(c))}
    assert labelled[0]["id"] in found(text=labelled[0]["text"][3:25].upper())
    assert found(text="%") == set()
    assert found(confidence=(0, 0.5)).isdisjoint(found(confidence=(0.5001, 1)))
    assert len(found(confidence=(0, 0.5)) | found(confidence=(0.5001, 1))) == team.project.pair_count


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the public corpora")
def test_agreement_on_crossre_matches_the_libraries(home):
    units = {}
    for name in ("annotator-1", "annotator-2"):
        path = SHARED_DATA / "crossre-double" / f"{name}.jsonl"
        importing.import_corpus(
            home, "news", lambda report, path=path: read([path], report), importing.Options(annotator=name)
        )
        for passage in read_passages(path):
            for pair, answer in passage.answers().items():
                units.setdefault((passage.text, passage.entities, pair), {})[name] = str(sorted(answer))
    both = [unit for unit in units.values() if len(unit) == 2]
    agreement = statistics.of_project(Team(home).staffed().member("rae")).agreement
    assert agreement.pairs == len(both) > 300
    assert agreement.alpha == pytest.approx(library_alpha(both, ("annotator-1", "annotator-2")))
    kappa = cohen_kappa_score(*zip(*(unit.values() for unit in both), strict=True))
    assert agreement.by_annotators["annotator-1", "annotator-2"][1] == pytest.approx(kappa)
    usage = [
        {name: ("'usage', reversed=False" in said, "'usage', reversed=True" in said) for name, said in u.items()}
        for u in both
    ]
    assert agreement.by_relation["usage"] == pytest.approx(library_alpha(usage, ("annotator-1", "annotator-2")))


def test_a_relation_added_meanwhile_hides_no_disagreement_and_outranks_no_review(team):
    team.set_rules(overlap_share=1)
    team.work()
    (card,) = team.cards("ann", 1)
    team.answer("ann", card, BORN)
    relations.add(team.member("ann"), Relation("first"))
    team.answer("bo", card, CREATED)
    assert len(to_review(team)) == 1
    relations.add(team.member("ann"), Relation("second"))
    team.answer("rae", card, CREATED, review=True)
    relations.add(team.member("ann"), Relation("third"))
    team.answer("ann", card)
    assert team.final(card) == [CREATED]
    assert statistics.of_project(team.member("rae")).agreement.pairs == 1


def test_a_reopened_pair_gets_its_second_answer_too_until_the_overlap_is_turned_off(team):
    team.set_rules(overlap_share=1)
    team.work()
    (card,) = team.cards("ann", 1)
    team.answer("ann", card)
    team.answer("bo", card)
    team.answer("ann", card, BORN, reopens=cards.history(team.member("bo"), 1)[0]["label_id"])
    assert (team.final(card), to_review(team)) == ([BORN], [])
    assert cards.lease(team.member("bo"), 1, cards.Screen("tab")).cards[0]["id"] == card["id"]
    team.set_rules(overlap_share=0)
    assert cards.lease(team.member("bo"), 1, cards.Screen("tab")).cards[0]["id"] != card["id"]


def test_a_withdrawn_answer_can_be_given_again(team):
    (card,) = team.label_all("ann", 1)
    teamwork.set_withdrawn(team.member("ada"), "ann", True)
    assert cards.history(team.member("ann"), 5) == []
    team.answer("ann", card, *gold(card))
    assert team.project.labelled_count == 1


def test_the_second_annotator_can_finish_a_sentence_with_one_key_too(team):
    team.set_rules(overlap_share=1)
    team.work()
    text = next(passage.text for passage in PASSAGES[:40] if len(passage.entities) == 3)
    card = next(card for card in team.cards("ann") if card["text"] == text)
    team.answer("ann", card, kind="rest", key="one")
    second = cards.lease(team.member("bo"), 5, cards.Screen("tab")).cards
    assert [bool(other["suggestions"]) for other in second] == [True] * 3
    team.answer("bo", card, kind="rest", key="two")
    assert statistics.of_project(team.member("rae")).agreement.pairs == 3
