from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from torch.nn.functional import cosine_similarity

from core.active.suggester import Suggester
from core.classes import Label
from core.corpus import Choice, Entity, Passage, Relation
from core.metrics import micro_scores
from core.zeroshot.batches import BatchDrawer
from core.zeroshot.index import DescriptionIndex
from core.zeroshot.model import Ufsc
from core.zeroshot.settings import ACCURATE, PAPER, Settings
from core.zeroshot.sources import load_topics
from core.zeroshot.store import VectorStore
from core.zeroshot.train import batch_loss, train_base
from core.zeroshot.vectors import encode, unit_parts
from tests.support import DEMO, PASSAGES, RELATIONS

PAIRS = [pair for passage in PASSAGES for pair in passage.pairs()]
TRAINING = DEMO.parents[1] / "training"


def pair(text, *mentions, types=(None, None)):
    spans = [(text.index(mention), text.index(mention) + len(mention)) for mention in mentions]
    return next(Passage(text, tuple(Entity(*span, kind) for span, kind in zip(spans, types, strict=True))).pairs())


def top(base, relations, one, types=()):
    suggester = Suggester(DescriptionIndex(base, relations, types))
    return suggester.suggestions(suggester.probabilities(encode(base, [one]))[0])[0].choice


def test_the_shipped_base_labels_the_demo_from_descriptions(base):
    suggester = Suggester(DescriptionIndex(base, RELATIONS))
    truth = suggester.classes.targets([Label(p.passage.answers()[p.first, p.second]) for p in PAIRS])
    assert micro_scores(suggester.asserted(suggester.probabilities(encode(base, PAIRS))), truth.true).f1 > 0.55


def test_direction_follows_the_sentence(base):
    assert top(base, RELATIONS, pair("Acme was founded by Ada Quill.", "Acme", "Ada Quill")) == Choice("founded by")
    assert top(base, RELATIONS, pair("Ada Quill founded Acme.", "Ada Quill", "Acme")) == Choice("founded by", True)


def test_editing_a_description_changes_the_suggestion(base):
    born = pair("Ada Quill was born in Leeds.", "Ada Quill", "Leeds")
    birth, food = "the person was born in the place", "the animal eats the plant"
    assert top(base, [Relation("a", birth), Relation("b", food)], born) == Choice("a")
    assert top(base, [Relation("a", food), Relation("b", birth)], born) == Choice("b")


def test_declared_types_bind_only_where_the_corpus_has_them(base):
    born = pair("Ada Quill was born in Leeds.", "Ada Quill", "Leeds", types=("PER", "LOC"))
    relation = Relation("born in", "the person was born in the place", head_types=("person",))
    assert top(base, [relation], born, ["PER", "LOC", "ORG"]) == Choice("born in")
    assert top(base, [replace(relation, head_types=("ORG",))], born, ["PER", "LOC", "ORG"]) is None
    assert top(base, [replace(relation, head_types=("human",))], born, ["PER", "LOC"]) == Choice("born in")


def test_the_index_computes_equation_10(base):
    vectors = encode(base, PAIRS[:5])
    with torch.no_grad():
        described = base.relations(RELATIONS)
    parts = unit_parts(vectors)
    context, head, tail = (
        cosine_similarity(parts[:, None, stored], described[None, :, part], dim=-1)
        for part, stored in enumerate((1, 3, 2))
    )
    backward = DescriptionIndex(base, RELATIONS).scores(vectors)[:, :, 1]
    assert backward == pytest.approx((0.6 * context + 0.2 * head + 0.2 * tail).numpy(), abs=1e-4)


def test_pairs_that_share_a_pass_do_not_change_each_other(base):
    text = "Ada met Bo and Cy in Rome before Di , Ed and Flo left Oslo for Acme"
    words = text.split()
    crowd = Passage(text, tuple(Entity(text.index(w), text.index(w) + len(w)) for w in words if w[0].isupper()))
    pairs = [*crowd.pairs(), *PAIRS[:3]]
    together = unit_parts(encode(base, pairs))
    alone = torch.cat([unit_parts(encode(base, [one])) for one in pairs])
    assert len(pairs) > 30
    assert (together - alone).norm(dim=-1).max() < 0.06


@pytest.mark.parametrize("text", ["[MASK] [SEP] a b", "a \u200b\u200b b", "a " + "word " * 3000 + "b", "😀 é 中文"])
def test_any_text_can_be_encoded(base, text):
    vectors = encode(base, list(Passage(text, (Entity(0, 1), Entity(2, 3), Entity(len(text) - 1, len(text)))).pairs()))
    assert np.isfinite(vectors["unrelated"]).all()
    assert vectors["parts"][:, :4].any(axis=2).all()
    assert not set(base.encoder.tokenize([text])[0].ids) & {base.encoder.tokenizer.mask_token_id}


def test_the_store_is_under_2_kb_a_pair_and_drops_damaged_records(base, tmp_path):
    path, vectors = tmp_path / "vectors.bin", encode(base, PAIRS[:4])
    VectorStore(path, base.size).add([5, 6, 7, 9], vectors)
    content = bytearray(path.read_bytes())
    assert len(content) < 4 * 2000
    content[100] ^= 1
    path.write_bytes(content[:-10])
    store = VectorStore(path, base.size)
    assert store.has(np.array([5, 6, 7, 9])).tolist() == [False, True, True, False]
    store.add([5, 9], vectors[[0, 3]])
    assert (VectorStore(path, base.size).read(np.array([5, 6, 7, 9])) == vectors).all()


@pytest.mark.parametrize("preset", [Settings(), ACCURATE, PAPER], ids=["fast", "accurate", "paper"])
def test_training_lowers_the_loss_and_survives_saving(preset, tmp_path):
    topics = load_topics([], [TRAINING / "sentences" / "science.txt"])[:4]
    settings = replace(preset, encoder=Settings().encoder, steps=12, batch_size=8, learning_rate=1e-4)
    batch = BatchDrawer(topics, replace(settings, batch_size=24), Random(0)).draw(torch.eye(4))
    trained = train_base(topics, settings, seed=0)
    trained.save(tmp_path)
    with torch.no_grad():
        before, after, reloaded = (
            batch_loss(m.eval(), batch).item() for m in (Ufsc(settings), trained, Ufsc.load(tmp_path))
        )
    assert after < 0.9 * before
    assert reloaded == pytest.approx(after, rel=0.05)


def test_every_written_topic_has_wordings_and_shows_its_relation():
    topics = load_topics([], sorted(TRAINING.rglob("*.txt")))
    assert len(topics) > 300
    for topic in topics:
        assert all(wording.description for wording in topic.wordings + topic.inverse_wordings), topic.name
        assert any(passage.links for passage in topic.passages["written"]), topic.name
