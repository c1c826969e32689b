"""UFSC's network: one encoder puts pairs and descriptions in one space (section 3.3)."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Self

import torch
from pydantic import TypeAdapter, ValidationError
from torch import Tensor, nn
from torch.nn.functional import normalize

from core.batching import in_batches
from core.corpus import Pair, Relation
from core.device import best_device
from core.encoder import Encoder, pool
from core.errors import RelmarkError
from core.profiles import scripts_in_vocabulary
from core.tokens import type_in_words
from core.weights import apply_delta, save_delta
from core.zeroshot.markers import TEXT, MarkedSequence, lay_out
from core.zeroshot.settings import Settings

# Five parts of this size, at a byte a number, keep a stored pair under 2 KB.
MAX_PART_SIZE = 384


class PairStates(NamedTuple):
    parts: Tensor
    """[pair, part, size]: context read forward and backward, first and second mention, words between."""
    unrelated: Tensor
    """[pair]: the logit of "no relation"."""


def directed(parts: Tensor) -> Tensor:
    """Each pair read both ways, as [pair, direction, (context, head, tail), size]."""
    return parts[:, torch.tensor([[0, 2, 3], [1, 3, 2]], device=parts.device)]


def joined(parts: Tensor, entity_weight: float) -> Tensor:
    """Join (context, head, tail) so that the inner product of two results is eq. 7 or eq. 10."""
    weights = torch.tensor([1 - 2 * entity_weight, entity_weight, entity_weight], device=parts.device)
    return (normalize(parts, dim=-1) * weights.sqrt()[:, None]).flatten(-2)


class Ufsc(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = Encoder(settings.encoder, settings.dropout)
        self.packed = settings.markers == "packed" and self.encoder.takes_positions
        width = self.encoder.width
        self.size = size = min(width, MAX_PART_SIZE)
        self.narrow: nn.Module = nn.Identity()
        if size < width:
            self.narrow = nn.Linear(width, size, bias=False)
            nn.init.orthogonal_(self.narrow.weight)
        self.markers = nn.Parameter(torch.randn(4, width) * 0.02)
        self.directions = nn.Linear(3 * size, 2 * size)
        nn.init.zeros_(self.directions.weight)
        self.mention_centre = nn.Parameter(torch.full((size,), 0.3))
        self.argument_queries = nn.Linear(size, 2, bias=False)
        self.orientation = nn.Linear(size, size, bias=False)
        nn.init.zeros_(self.orientation.weight)
        self.unrelated = nn.Sequential(nn.Linear(3 * size, 64), nn.GELU(), nn.Linear(64, 1))

    def pairs(self, pairs: Sequence[Pair]) -> PairStates:
        settings = self.settings
        sequences = lay_out(self.encoder, pairs, settings.max_tokens, self.packed)
        type_ids = self.encoder.type_ids(pairs)

        def read(batch: list[int]) -> PairStates:
            chosen = [sequences[index] for index in batch]
            mentions = [mention for one in chosen for slot in one.slots for mention in pairs[slot.pair].mentions]
            return self._read(chosen, [type_ids[mention.type] for mention in mentions])

        done = in_batches([len(sequence.ids) for sequence in sequences], self.encoder.device, read)
        order = [slot.pair for batch, _ in done for index in batch for slot in sequences[index].slots]
        restore = torch.tensor(order, device=self.encoder.device).argsort()
        return PairStates(*(torch.cat(column)[restore] for column in zip(*(states for _, states in done), strict=True)))

    def _read(self, sequences: Sequence[MarkedSequence], type_ids: Sequence[Sequence[int]]) -> PairStates:
        embeddings, visible = self.encoder.embed([sequence.ids for sequence in sequences])
        length = visible.shape[1]
        slots = [(row * length, slot) for row, sequence in enumerate(sequences) for slot in sequence.slots]
        markers = torch.tensor([[at + m for m in s.markers] for at, s in slots], device=visible.device)
        mentions = [[at + t for t in span] for at, s in slots for span in (s.first, s.second)]
        between = [[at + t for t in s.between] for at, s in slots]

        # A marker starts as its mention's words and type, so it need not learn to look them up.
        flat = embeddings.flatten(0, 1)
        hints = pool(flat, mentions) + self.encoder.mean_embeddings(type_ids)
        marker_inputs = hints.view(len(slots), 2, -1).repeat_interleave(2, dim=1) + self.markers
        embeddings = flat.index_put((markers,), marker_inputs).view_as(embeddings)
        if self.packed:
            owners = self.encoder.padded([sequence.owners for sequence in sequences], filler=-1)
            readable = (owners[:, None] == TEXT) | (owners[:, None] == owners[:, :, None])
            positions = self.encoder.padded([sequence.positions for sequence in sequences])
            layers = self.encoder(embeddings, readable[:, None], positions)
        else:
            layers = self.encoder(embeddings, visible)

        last = self.narrow(layers[-1].flatten(0, 1).float())
        own_markers = markers.view(-1, 2)
        marked = [[*span, *own] for span, own in zip(mentions, own_markers.tolist(), strict=True)]
        entities = pool(last, marked, "max").tanh().view(len(slots), 2, -1) - self.mention_centre  # eq. 3
        clues = torch.cat([last[own_markers].mean(1).view(len(slots), 2, -1), pool(last, between)[:, None]], 1)
        if self.settings.context == "cls":
            context = last[[at for at, _ in slots]].tanh()[:, None].expand(-1, 2, -1)  # eq. 4
        else:
            context = clues.mean(1, keepdim=True) + self.directions(clues.flatten(1)).view(len(slots), 2, -1)
        # Middle layers still hold the wording, which the quick learner needs and the last layer has lost.
        wording = self.narrow(pool(layers[self.encoder.depth // 2 - 1].flatten(0, 1), between))
        parts = torch.cat([context, entities, wording[:, None]], dim=1)
        return PairStates(parts, self.unrelated(clues.flatten(1))[:, 0] + self.settings.scale * 0.4)

    def relations(self, relations: Sequence[Relation]) -> Tensor:
        """[relation, (context, head, tail), size]."""
        states, visible = self._states([relation.wording(self.settings.template) for relation in relations])
        context = states[:, 0].tanh() if self.settings.context == "cls" else _mean(states, visible)  # eq. 1
        attention = self.argument_queries(states).masked_fill(~visible[..., None], -math.inf).softmax(dim=1)
        arguments = attention.mT @ states
        if self.settings.context == "markers":
            # A mean hardly tells "eats" from "is eaten by", so the context is told which side is which.
            context = context + self.orientation(arguments[:, 0] - arguments[:, 1])
        parts = torch.cat([context[:, None], arguments], dim=1)
        typed = {
            (number, part): ", ".join(map(type_in_words, types))
            for number, relation in enumerate(relations)
            for part, types in ((1, relation.head_types), (2, relation.tail_types))
            if types
        }
        if typed:
            places = torch.tensor(list(typed), device=parts.device).unbind(1)
            parts = parts.index_put(places, _mean(*self._states(list(typed.values()))))
        return parts

    def _states(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        rows = [self.encoder.delimited(t.ids[: self.settings.max_tokens]) for t in self.encoder.tokenize(texts)]

        def read(batch: list[int]) -> Tensor:
            layers: list[Tensor] = self.encoder(*self.encoder.embed([rows[index] for index in batch]))
            return layers[-1]

        done = in_batches(list(map(len, rows)), self.encoder.device, read)
        found = {index: row for batch, states in done for index, row in zip(batch, states, strict=True)}
        states = nn.utils.rnn.pad_sequence([found[index] for index in range(len(rows))], batch_first=True)
        return self.narrow(states.float()), self.encoder.padded([[1] * len(row) for row in rows]).bool()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_delta(self, Ufsc(self.settings), folder / "weights.safetensors", self.settings.stored_rank)
        (folder / "settings.json").write_text(json.dumps(asdict(self.settings), indent=2) + "\n")
        tokenizer = self.encoder.tokenizer
        scripts = scripts_in_vocabulary(tokenizer.batch_decode([[token] for token in range(len(tokenizer))]))
        (folder / "scripts.json").write_text(json.dumps(scripts) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            model = cls(TypeAdapter(Settings).validate_json((folder / "settings.json").read_bytes()))
        except (OSError, ValidationError) as error:
            raise RelmarkError(f"{folder} holds no base. `relmark train-base` makes one.") from error
        apply_delta(model, folder / "weights.safetensors")
        model.encoder.finish()
        return model.to(best_device()).eval()


def _mean(states: Tensor, visible: Tensor) -> Tensor:
    return (states * visible[..., None]).sum(1) / visible.sum(1, keepdim=True)
