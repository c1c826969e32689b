from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

import pytest
from sqlalchemy import select

from core.active.strategies import STRATEGIES
from core.corpus import Relation
from core.errors import ForbiddenError, NotFoundError, RelmarkError
from db import tables
from tests.support import PASSAGES, RELATIONS, Team, gold
from webapp.services import answers, cards, importing, projects, relations

STUDIED_AT = Relation("studied at", "the person was a student at the school or university")


def reason(team, name="ann"):
    return cards.lease(team.member(name), 500).reason


def test_uncertain_cards_come_first_and_a_sentence_is_read_once(team):
    team.work()
    first, rest = team.cards("ann", 15), team.cards("bo")
    confidence = [sum(card["suggestions"][0]["probability"] for card in hand) / len(hand) for hand in (first, rest)]
    assert confidence[0] < confidence[1] - 0.1
    sentences = [text for text, _ in groupby(card["text"] for card in rest)]
    assert len(sentences) == len(set(sentences))
    assert len(first) + len(rest) == team.project.pair_count


def test_people_working_at_once_never_share_a_card(team):
    team.work()

    def label_all(name):
        seen = []
        while hand := team.cards(name, 3):
            for card in hand:
                team.answer(name, card)
                seen.append(card["id"])
        return seen

    with ThreadPoolExecutor() as threads:
        seen = [card for ids in threads.map(label_all, ["ann", "bo", "rae", "ada"]) for card in ids]
    assert len(seen) == len(set(seen)) == team.project.labelled_count == team.project.pair_count
    assert reason(team) == "Every pair is labelled."


def test_a_lease_runs_out(team, monkeypatch):
    team.work()
    monkeypatch.setattr(cards, "LEASE", timedelta(0))
    assert team.cards("ann", 5) == team.cards("bo", 5)


def test_a_screen_keeps_the_cards_it_names_and_frees_the_rest(team):
    team.work()
    held = [card["id"] for card in cards.lease(team.member("ann"), 6, cards.Screen("tab", [])).cards]
    assert [card["id"] for card in cards.lease(team.member("ann"), 0, cards.Screen("tab", held[:2])).cards] == held[:2]
    assert {card["id"] for card in team.cards("bo")} & set(held) == set(held[2:])


def test_an_empty_queue_says_why(home, team):
    assert "Preparing" in reason(team)
    team.work()
    hand = team.cards("bo")
    assert "other screens" in reason(team)
    for card in hand:
        team.answer("bo", card, kind="skip")
    assert "skipped" in reason(team, "bo")
    assert len(team.cards("ann")) == len(hand)

    bare = Team(home, "bare")
    projects.create(home, "bare")
    bare.add("ann", team.member("ann").role)
    assert "upload" in reason(bare)
    bare.import_rows([{"text": "a b", "entities": [{"start": 0, "end": 1}, {"start": 2, "end": 3}]}])
    assert "Describe one" in reason(bare)


def test_an_answer_is_exported_at_once_and_changes_keep_their_history(team):
    team.work()
    (card,) = team.cards("ann", 1)
    assert team.final(card) is None
    for _ in range(2):
        team.answer("ann", card, ("born in", True), ("created", False), duration_ms=1200)
    assert team.final(card) == [("born in", True), ("created", False)]
    team.answer("ann", card)
    assert team.final(card) == []
    team.answer("ann", card, kind="undo")
    assert team.final(card) is None
    assert team.project.labelled_count == 0
    with team.home.db.read() as connection:
        first, *later = connection.execute(select(tables.labels).order_by("id")).all()
    assert [(row.kind, row.current) for row in later] == [("answer", False), ("undo", True)]
    assert (first.annotator, first.duration_ms) == ("ann", 1200)
    assert [entry[2] for entry in first.suggested] == [suggestion["probability"] for suggestion in card["suggestions"]]


def test_an_old_answer_that_is_sent_again_does_not_replace_a_newer_one(team):
    team.work()
    (card,) = team.cards("ann", 1)
    team.answer("ann", card, ("born in", False), key="first")
    team.answer("ann", card, ("created", False), key="second")
    team.answer("ann", card, ("born in", False), key="first")
    assert team.final(card) == [("created", False)]


def test_a_bad_answer_is_refused_and_its_neighbours_are_saved(home, team):
    other = Team(home, "other")
    other.import_demo(3)
    other.add("bo", team.member("bo").role)
    team.work()
    (card,), (foreign,) = team.cards("ann", 1), other.cards("bo", 1)
    submissions = [
        answers.Submission(foreign["id"]),
        answers.Submission(card["id"], relations=[answers.Chosen("made up", False)]),
        answers.Submission(card["id"]),
    ]
    faults = answers.save(team.member("ann"), submissions)
    assert [type(fault) for fault in faults] == [NotFoundError, RelmarkError, type(None)]
    assert (team.final(card), other.final(foreign)) == ([], None)


def test_labels_improve_the_suggestions(team, monkeypatch):
    def right(hand):
        tops = [(card["suggestions"][0], gold(card) or [(None, False)]) for card in hand]
        return sum(top["name"] in dict(truth) for top, truth in tops)

    monkeypatch.setattr(cards, "LEASE", timedelta(0))
    team.import_demo()
    team.work()
    before = {card["id"]: card for card in team.cards("ann")}
    for _ in range(4):
        team.label_all("ann", 15)
    team.work()
    after = [card for card in team.cards("ann") if card["id"] in before]
    assert "quick learner" in {card["suggestions"][0]["source"] for card in after}
    assert right(after) > right([before[card["id"]] for card in after]) + 10


def test_declared_types_bind_when_the_text_comes_after_the_relations(home):
    team = Team(home)
    team.import_rows([], [replace(RELATIONS[1], head_types=("PER",), tail_types=("LOC",))])
    team.staffed().work()
    importing.import_corpus(home, team.name, lambda report: PASSAGES[:20], importing.Options(with_labels=False))
    team.work()
    suggested = [card for card in team.cards("ann") if any(s["name"] for s in card["suggestions"])]
    assert {frozenset((card["head"]["type"], card["tail"]["type"])) for card in suggested} == {
        frozenset(("PER", "LOC"))
    }


def test_a_new_relation_is_suggested_without_encoding_though_it_was_called_no_relation(team):
    team.import_demo()
    team.work()
    team.label_all("ann", 100)
    team.work()
    (vector_file,) = (team.home.path / "vectors").glob("*/*.bin")
    written = vector_file.stat().st_mtime_ns
    relations.add(team.member("ann"), STUDIED_AT)
    team.work()
    tops = [card["suggestions"][0] for card in team.cards("ann") if gold(card, names=["studied at"])]
    assert sum((top["name"], top["source"]) == ("studied at", "zero-shot") for top in tops) > len(tops) / 2
    assert vector_file.stat().st_mtime_ns == written


def test_renaming_and_archiving_keep_the_labels(team):
    team.work()
    (card,) = team.cards("ann", 1)
    team.answer("ann", card, ("founded by", True))
    founded_by = relations.listed(team.member("rae"))[0][0]
    with pytest.raises(ForbiddenError):
        relations.edit(team.member("ann"), founded_by.id, Relation("mine"))
    with pytest.raises(RelmarkError, match="already"):
        relations.edit(team.member("rae"), founded_by.id, Relation("Born In"))
    relations.edit(team.member("rae"), founded_by.id, replace(RELATIONS[0], name="started by"))
    relations.set_state(team.member("rae"), founded_by.id, "archived")
    team.work()
    assert team.final(card) == [("started by", True)]
    assert "started by" not in {suggestion["name"] for card in team.cards("ann") for suggestion in card["suggestions"]}


def test_lost_vectors_are_encoded_again(team):
    team.work()
    (vector_file,) = (team.home.path / "vectors").glob("*/*.bin")
    vector_file.write_bytes(b"damaged" * 1000)
    team.worker = None
    team.work()
    assert len(team.cards("ann")) == sum(len(list(passage.pairs())) for passage in PASSAGES[:40])


def test_random_cards_keep_their_order_from_one_ranking_to_the_next(team):
    team.set_rules(strategy="random")
    team.work()
    curator = team.worker._consultants[team.project.id].curator
    before, curator.urgent = curator.head.tolist(), True
    team.work()
    assert curator.head.tolist() == before != sorted(before)


def test_skipped_cards_take_no_place_in_the_strategys_plan(team, monkeypatch):
    team.work()
    skipped, offered = team.cards("ann", 5), []
    for card in skipped:
        team.answer("ann", card, kind="skip")
    monkeypatch.setitem(STRATEGIES, "mixed", lambda cards, _: offered.extend(cards.ids) or cards.lots)
    team.work()
    assert offered and not {card["id"] for card in skipped} & set(offered)
