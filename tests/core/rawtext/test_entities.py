import pytest

from core.errors import RelmarkError
from core.formats.limits import MAX_ENTITIES
from core.rawtext.entities import EntityFinder
from core.rawtext.terms import Term, read_terms

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ada", "lee", "acme", "##s", "met", "."]
TAGS = {"ada": "B-PER", "lee": "I-PER", "acme": "B-ORG", ".": "B-PER"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A tagger with no layers, which tags each word by a table."""
    import torch
    import transformers

    labels = ["O", *dict.fromkeys(TAGS.values())]
    config = transformers.BertConfig(
        vocab_size=len(WORDS),
        hidden_size=len(labels),
        num_hidden_layers=0,
        num_attention_heads=1,
        max_position_embeddings=18,
        id2label=dict(enumerate(labels)),
    )
    network = transformers.BertForTokenClassification(config).requires_grad_(False)
    rows = [labels.index(TAGS.get(word, "O")) for word in WORDS]
    network.bert.embeddings.word_embeddings.weight.copy_(10 * torch.eye(len(labels))[rows])
    network.classifier.weight.copy_(torch.eye(len(labels)))
    folder = tmp_path_factory.mktemp("tagger")
    network.save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(WORDS)}).save_pretrained(folder)
    return str(folder)


def found(finder, text):
    return [(text[entity.start : entity.end], entity.type) for entity in finder.find([text])[0]]


def test_pieces_and_words_join_into_entities(model):
    assert found(EntityFinder(model), "😀 Ada Lee met Ada Acmes") == [
        ("Ada Lee", "PER"),
        ("Ada", "PER"),
        ("Acmes", "ORG"),
    ]


def test_an_initials_full_stop_does_not_begin_an_entity(model):
    assert found(EntityFinder(model), "Ada. Lee") == [("Ada. Lee", "PER")]


def test_a_text_longer_than_the_models_window(model):
    finder = EntityFinder(model)
    assert found(finder, "Ada Lee met " * 50) == [("Ada Lee", "PER")] * 50
    assert [len(entities) for entities in finder.find(["", "Ada " * 300, "Acme"])] == [0, MAX_ENTITIES, 1]
    assert finder.find([]) == []


def test_a_term_wins_over_the_model(model):
    finder = EntityFinder(model, [Term("lee", "RIVER")])
    assert found(finder, "Acme met Ada Lee") == [("Acme", "ORG"), ("Lee", "RIVER")]


def test_a_folder_with_no_model_says_so(tmp_path):
    with pytest.raises(RelmarkError, match="could not be loaded"):
        EntityFinder(str(tmp_path))


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["acid", "folic acid"], "Folic\n acid is acidic acid.", ["Folic\n acid", "acid"]),
        (["WHO"], "the WHO, who", ["WHO"]),
        (["café", "cafe"], "İß Cafe\u0301 😀café", ["Cafe\u0301", "café"]),
        (["北京", "C++"], "他在北京学C++", ["北京", "C++"]),
    ],
)
def test_terms(terms, text, expected):
    assert [words for words, _ in found(EntityFinder(None, [*map(Term, terms)]), text)] == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "1,2-diol\n\naspirin\tDRUG\n"),
        ("a.csv", '"1,2-diol",\naspirin,DRUG\n'),
        ("a.csv", "Our terms\nType;Term\n;1,2-diol\nDRUG;aspirin\nDRUG;aspirin\n"),
    ],
)
def test_term_lists(name, content, tmp_path):
    (tmp_path / name).write_text(content, encoding="utf-16")
    assert read_terms(tmp_path / name) == [Term("1,2-diol"), Term("aspirin", "DRUG")]
