import io
import json
from dataclasses import replace

import pytest

from core.corpus import Relation
from core.errors import ForbiddenError, RelmarkError
from core.lots import is_audit
from db.browsing import Filters
from tests.support import RELATIONS, gold
from webapp.jobs import deliveries
from webapp.jobs.lessons import lessons
from webapp.jobs.pool import Pool
from webapp.services import asking, browsing, cards, relations, studio
from webapp.services.relations import Mark

STUDIED_AT = Relation("studied at", "the person was a student at the school or university")


@pytest.fixture
def team(team):
    team.import_demo(150)
    return team


def share_with(name, found):
    return sum((name, card["reversed"]) in gold(card, names=[name]) for card in found) / len(found)


def test_a_description_finds_its_matches_and_marks_teach_at_once(team):
    member, vague = team.member("ann"), Relation("linked", "the person is connected with the place")
    with team.working():
        found, close = studio.matches(member, STUDIED_AT, None, [])
        assert share_with("studied at", found) >= 0.7
        assert close == []
        assert studio.matches(member, Relation("birthplace", RELATIONS[1].description), None, [])[1] == ["born in"]
        before, _ = studio.matches(member, vague, None, [])
        marks = [Mark(c["id"], c["reversed"], bool(gold(c, names=["born in"]))) for c in before]
        after, _ = studio.matches(member, vague, None, marks)
        contrary, _ = studio.matches(member, vague, None, [mark._replace(holds=not mark.holds) for mark in marks])
    assert not {card["id"] for card in after} & {mark.pair_id for mark in marks}
    assert share_with("born in", after) > share_with("born in", contrary)
    relations.add(member, vague, marks)
    team.work()
    assert ("linked", "quick learner") in {(s["name"], s["source"]) for c in team.cards("bo") for s in c["suggestions"]}
    assert team.project.labelled_count == 0


def test_a_new_relation_reopens_the_answers_that_it_changes(team):
    team.label_all("ann")
    relations.add(team.member("bo"), STUDIED_AT)
    team.work()
    reopened = team.cards("bo")
    right = [card for card in reopened if gold(card, names=["studied at"])]
    assert len(right) >= 6 and len(reopened) < 3 * len(right)
    assert right[0]["earlier"] == []
    wrong = [card for card in reopened if card not in right]
    for card in reopened:
        team.answer("bo", card, *gold(card, names=["studied at", *(relation.name for relation in RELATIONS)]))
    assert team.final(right[0]) == gold(right[0], names=["studied at"])
    assert cards.lease_for_review(team.member("rae"), 5, cards.Screen("review")).cards == []
    team.work()
    assert not {card["id"] for card in team.cards("ann")} & {card["id"] for card in [*right, *wrong]}
    team.answer("bo", right[0], kind="undo")
    assert team.final(right[0]) == []


@pytest.mark.parametrize("at_once", [10_000, 15])
def test_a_changed_meaning_reopens_the_relations_own_labels(team, monkeypatch, at_once):
    monkeypatch.setattr("webapp.jobs.reopening._ANSWERS_AT_ONCE", at_once)
    born = [card["id"] for card in team.label_all("ann") if "born in" in dict(gold(card))]
    relations.edit(
        team.member("rae"), team.relation_id("born in"), replace(STUDIED_AT, name="went to"), new_meaning=True
    )
    team.work()
    assert len({card["id"] for card in team.cards("bo")} & set(born)) > 0.7 * len(born)


def test_merging_moves_the_labels_and_later_answers_follow(team):
    member = team.member("rae")
    founded = relations.add(member, Relation("founded", "the person started the organization")).id
    team.work()
    one, both, late = team.cards("ann", 3)
    team.answer("ann", one, ("founded", False))
    team.answer("ann", both, ("founded", False), ("founded by", True))
    with pytest.raises(RelmarkError):
        relations.merge(member, founded, founded, False)
    relations.merge(member, founded, team.relation_id("founded by"), swap=True)
    team.answer("ann", late, (founded, False))
    assert [team.final(card) for card in (one, both, late)] == [[("founded by", True)]] * 3


def test_a_project_can_ask_for_approval_of_new_relations(team):
    team.set_rules(relations_need_approval=True)
    proposed = relations.add(team.member("ann"), STUDIED_AT).id
    for name in ("ann", "rae"):
        with pytest.raises(ForbiddenError):
            relations.set_state(team.member(name), proposed, "offered")
    assert len(cards.lease(team.member("ann"), 1).relations) == len(RELATIONS)
    relations.set_state(team.member("ada"), proposed, "offered")
    assert len(cards.lease(team.member("ann"), 1).relations) == len(RELATIONS) + 1


def test_a_batch_labels_the_ticked_and_leaves_the_unticked_open(team):
    member, born_in = team.member("ann"), team.relation_id("born in")
    with team.working():
        unticked, *ticked = shown = studio.confident(member, born_in)
        assert not {card["id"] for card in shown} & {
            card["id"] for card in studio.confident(team.member("bo"), born_in)
        }
        assert studio.accept(member, born_in, shown, [card["id"] for card in ticked]) == len(ticked) > 5
        assert unticked["id"] not in [card["id"] for card in studio.confident(member, born_in)]
    assert (team.final(ticked[0]), team.final(unticked)) == ([("born in", ticked[0]["reversed"])], None)


def test_only_this_relation_serves_it_first(team):
    team.set_rules(strategy="only", focus_relation_id=team.relation_id("married to"))
    team.work()
    assert sum("married to" in dict(gold(card)) for card in team.cards("ann", 8)) >= 6


def test_the_audit_set_measures_the_models_and_never_teaches_them(team):
    hand = team.label_all("ann")
    slip = next(card for card in hand if not is_audit(card["text"]) and "married to" in dict(gold(card)))
    team.answer("ann", slip, ("acquired", False))
    pool, offered = Pool(team.home, team.project), [stored for stored, _ in relations.listed(team.member("ann"))]
    assert not any(is_audit(pair.passage.text) for pair in pool.pairs(lessons(pool, offered, pool.ready)[0]))
    with team.working():
        quality = asking.ask(team.home, team.project.id, "quality")
        suspects, _ = browsing.page(team.member("rae"), Filters(), probably_wrong=True)
    assert quality["pairs"] == sum(is_audit(card["text"]) for card in hand)
    assert quality["estimates"]["f1"][0] > 0.6
    assert (suspects[0]["id"], suspects[0]["suggestions"][0]["name"]) == (slip["id"], "married to")


def test_predictions_are_exported_for_unlabelled_pairs_as_the_models(team):
    team.label_all("ann", 60)

    def links(precision):
        out = io.BytesIO()
        deliveries.export_with_predictions(team.home, team.project, "native", out, precision)
        return [link for line in out.getvalue().splitlines() for link in json.loads(line).get("relations", ())]

    people = [link for row in team.export() for link in row.get("relations", ())]
    strict, loose = ([link for link in links(precision) if link not in people] for precision in (0.97, 0.7))
    assert 0 < len(strict) < len(loose)
    assert {link["source"] for link in loose} == {"model"}
    assert sum(link["probability"] for link in strict) / len(strict) >= 0.97


def test_labels_without_a_direction_are_never_given_one(team):
    member, married = team.member("rae"), team.relation_id("married to")
    team.work()
    team.answer("ann", team.cards("ann", 1)[0], ("married to", False))
    with pytest.raises(RelmarkError, match="no direction"):
        relations.merge(member, married, team.relation_id("created"), False)
    with pytest.raises(RelmarkError, match="no direction"):
        relations.edit(member, married, Relation("married to"))


def test_a_batch_leaves_out_what_goes_to_several_people(team):
    team.set_rules(overlap_share=1)
    with team.working():
        assert studio.confident(team.member("ann"), team.relation_id("born in")) == []
