"""The template: `text [SEP] [sub] head [MASK] [obj] tail` (section 2.1)."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from core.corpus import Pair, Relation
from core.encoder import Encoder
from core.fewshot.settings import Settings

Shown = Literal["sentence", "mentions", "nothing"]
"""What stands before the template. Eq. 7's two biases are read with less than the sentence."""


class Prompt(TypedDict):
    ids: list[int]
    text_end: int
    sub: int
    mask: int
    obj: int


def _prompt(encoder: Encoder, text: Sequence[int], head: Sequence[int], tail: Sequence[int]) -> Prompt:
    # The type tokens' ids are placeholders: the model puts learned vectors in their place.
    slot, before = encoder.tokenizer.mask_token_id, encoder.delimited(text)
    mask = len(before) + 1 + len(head)
    ids = [*before, slot, *head, slot, slot, *tail, encoder.tokenizer.sep_token_id]
    return Prompt(ids=ids, text_end=len(before) - 1, sub=len(before), mask=mask, obj=mask + 1)


def pair_prompts(
    encoder: Encoder, pairs: Sequence[Pair], settings: Settings, shown: Shown = "sentence"
) -> list[Prompt]:
    """The template's head is each pair's `first`."""
    head_mark, tail_mark = (tokens.ids[-1] for tokens in encoder.tokenize([" @", " #"]))
    type_ids = encoder.type_ids(pairs)
    prompts = []
    for pair, view in zip(pairs, encoder.windows(pairs, settings.max_tokens), strict=True):
        head, tail = (view.ids[span.start : span.stop] for span in (view.first, view.second))
        text = {"sentence": view.ids, "mentions": head + tail, "nothing": []}[shown]
        if settings.mark_mentions:
            head, tail = (type_ids[m.type] + ids for m, ids in zip(pair.mentions, (head, tail), strict=True))
            if shown == "sentence":
                text, _ = view.with_markers([head_mark, head_mark, tail_mark, tail_mark])
        prompts.append(_prompt(encoder, text, head, tail))
    return prompts


def answer_prompts(encoder: Encoder, relations: Sequence[Relation], settings: Settings) -> list[Prompt]:
    """One prompt for each class, whose mask state is where its answer vector starts."""
    head, tail = (tokens.ids for tokens in encoder.tokenize([" head", " tail"]))
    texts = ["no relation: they are unrelated", *(r.wording("{name}: {description}") for r in relations)]
    unrelated, *described = (tokens.ids[: settings.max_tokens] for tokens in encoder.tokenize(texts))
    both_ways = [_prompt(encoder, text, *order) for text in described for order in ((head, tail), (tail, head))]
    return [_prompt(encoder, unrelated, head, tail), *both_ways]
