"""UFSC's settings. The defaults trained the fast base; PAPER follows the paper."""

from dataclasses import dataclass
from typing import Literal

from core.encoder import EncoderSource


@dataclass(frozen=True)
class Settings:
    encoder: EncoderSource = EncoderSource(  # noqa: RUF009 (frozen)
        "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    )
    markers: Literal["packed", "inline"] = "packed"
    """Packed markers let all pairs of a passage share one pass. An encoder that takes no positions gets inline ones."""
    context: Literal["markers", "cls"] = "markers"
    template: str = "{name}: {description}"
    max_tokens: int = 128
    entity_weight: float = 0.2
    """α of eq. 7 and β of eq. 10."""
    scale: float = 20.0
    """Turns scores into logits."""

    steps: int = 3000
    batching: Literal["episodes", "rows"] = "episodes"
    batch_size: int = 26
    learning_rate: float = 2e-4
    head_learning_rate: float = 5e-4
    warmup: float = 0.05
    frozen_share: float = 0.0
    """The share of the layers, from the bottom, that stay as they are."""
    dropout: bool = False
    """It takes a quarter of a step's time on a processor."""
    random_negatives: int = 7
    retrieved_negatives: int = 5
    aggregation_margin: float = 0.95
    interval: float = 0.06
    similarity_weight: float = 0.2
    homogenisation_weight: float = 1.0
    margin_weight: float = 1.0
    softmax_weight: float = 1.0
    """Of the loss that teaches direction and "no relation", which the paper lacks."""

    kept_change: float = 0.75
    """The share of training's change that the encoder keeps. Going part of the way back helps on other domains."""
    stored_rank: int | None = None
    """Each matrix's change is saved as its best approximation of this rank, which keeps a large base small."""

    temperature: float = 1.2
    no_relation_offset: float = -2.5
    """Descriptions that training never saw score lower than those that it did."""
    crowding_weight: float = 1.0
    """Relations grow with a passage's entities and pairs with their square, so crowded pairs hold fewer."""


ACCURATE = Settings(
    encoder=EncoderSource("sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"),
    steps=1400,
    learning_rate=1e-4,
    frozen_share=0.42,
    kept_change=0.9,
    stored_rank=96,
)

MULTILINGUAL = Settings(
    encoder=EncoderSource(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    steps=900,
    learning_rate=2e-4,
    # The lower layers are where languages meet, and training is in English alone.
    frozen_share=0.34,
    stored_rank=96,
)
BY_PROFILE = {"fast": Settings(), "accurate": ACCURATE, "multilingual": MULTILINGUAL}

PAPER = Settings(
    encoder=EncoderSource("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594"),
    markers="inline",
    context="cls",
    template="the relation between head entity and tail entity is {name}, {name} is {description}",
    batching="rows",
    batch_size=24,
    learning_rate=2e-5,
    head_learning_rate=2e-5,
    warmup=0.2,
    dropout=True,
    similarity_weight=1.0,
    softmax_weight=0.0,
    kept_change=1.0,
    temperature=1.0,
    no_relation_offset=0.0,
    crowding_weight=0.0,
)
