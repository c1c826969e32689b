"""Entities from a Hugging Face token-classification model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
import transformers

from core.batching import in_batches
from core.corpus import Entity
from core.device import best_device, mixed_precision
from core.encoder import EncoderSource
from core.errors import RelmarkError
from core.rawtext.words import inside_word

_LONGEST_WINDOW = 512
_TEXTS_AT_ONCE = 512

Tags = dict[tuple[int, int], tuple[int, str]]
"""By a token's span: how far it lay from the edge of its window, and its tag there."""


class Tagger:
    def __init__(self, source: EncoderSource) -> None:
        name = source.name
        try:
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, **source.options)
            model, loading = transformers.AutoModelForTokenClassification.from_pretrained(
                name,
                **source.options,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise RelmarkError(
                f"The entity model {name} could not be loaded. Name a token-classification model "
                f"with safetensors weights, or use a term list. ({error})"
            ) from error
        if loading["missing_keys"]:
            raise RelmarkError(f"{name} was not trained to tag entities. Name a token-classification model.")
        self.device = best_device()
        self.model: Any = model.to(self.device).eval()
        # RoBERTa spends two positions on padding.
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW) - 2
        self.window: int = min(self.tokenizer.model_max_length, positions, _LONGEST_WINDOW)

    def find(self, texts: Sequence[str]) -> list[list[Entity]]:
        found = []
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            some = list(texts[at : at + _TEXTS_AT_ONCE])
            found += [_entities(text, tags) for text, tags in zip(some, self._tags(some), strict=True)]
        return found

    @torch.inference_mode()
    def _tags(self, texts: list[str]) -> list[Tags]:
        """A long text is read in overlapping windows. Each token is tagged where it has the most context."""
        windows = self.tokenizer(
            texts,
            truncation=True,
            max_length=self.window,
            stride=self.window // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            split_special_tokens=True,
        )

        def classify(rows: list[int]) -> Any:
            ids = {"input_ids": [windows["input_ids"][row] for row in rows]}
            inputs = self.tokenizer.pad(ids, padding_side="right", return_tensors="pt").to(self.device)
            with mixed_precision(self.device):
                return self.model(**inputs).logits.argmax(-1).tolist()

        tags: list[Tags] = [{} for _ in texts]
        for rows, best in in_batches([len(ids) for ids in windows["input_ids"]], self.device, classify):
            for row, classes in zip(rows, best, strict=True):
                spans, known = (
                    windows["offset_mapping"][row],
                    tags[windows["overflow_to_sample_mapping"][row]],
                )
                for at, (start, end) in enumerate(spans):
                    context = min(at, len(spans) - at)
                    if start < end and context > known.get((start, end), (-1, ""))[0]:
                        known[start, end] = (context, self.model.config.id2label[classes[at]])
        return tags


def _words(text: str, tags: Tags) -> Iterator[tuple[int, int, str]]:
    """Taggers are trained on the first piece of each word, so that piece speaks for the rest."""
    reached = 0
    for (start, end), (_, tag) in sorted(tags.items()):
        start = end - len(text[start:end].lstrip())  # Some tokenizers count the space before a word.
        if reached <= start < end:
            while inside_word(text, end):
                end += 1
            reached = end
            yield start, end, tag


def _entities(text: str, tags: Tags) -> list[Entity]:
    """Reads IO, BIO, BIOES and BILOU tags."""
    found: list[Entity] = []
    open_type = None
    for start, end, tag in _words(text, tags):
        prefix, kind = (tag[0], tag[2:]) if tag[1:2] in ("-", "_") else ("I", tag)
        if tag == "O":
            open_type = None
            continue
        # A tagger that was trained on "J." as one word may begin a new entity at its full stop.
        attached = bool(found) and start == found[-1].end and not text[start].isalnum()
        if kind == open_type and (prefix in "IEL" or attached):
            found[-1] = replace(found[-1], end=end)
        else:
            found.append(Entity(start, end, kind))
        open_type = kind if prefix in "BI" else None
    return found
