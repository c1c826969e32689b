"""The prompt-tuned network (sections 2.1 and 2.3)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from pydantic import TypeAdapter, ValidationError
from torch import Tensor, nn

from core.batching import in_batches
from core.classes import Classes, Floats
from core.corpus import Pair, Relation
from core.device import best_device
from core.encoder import Encoder
from core.errors import RelmarkError
from core.fewshot.prompts import Prompt, Shown, answer_prompts, pair_prompts
from core.fewshot.settings import Settings
from core.tokens import type_in_words
from core.weights import apply_delta, save_delta


class Reading(NamedTuple):
    relation: Tensor
    """x_out of eq. 4."""
    sub: Tensor
    obj: Tensor
    states: Tensor
    """The last layer, for every token."""


@dataclass(frozen=True)
class _Manifest:
    settings: Settings
    relations: list[Relation]


class PromptModel(nn.Module):
    bias_weights: Tensor
    """λ1 and λ2 of eq. 7."""
    centre: Tensor

    def __init__(self, settings: Settings, relations: Sequence[Relation]) -> None:
        super().__init__()
        self.settings, self.classes = settings, Classes(relations)
        self.encoder = Encoder(settings.encoder, settings.dropout)
        width = self.encoder.width
        self.type_tokens = nn.Parameter(torch.zeros(2, width))
        self.answers = nn.Parameter(torch.zeros(len(self.classes), width))
        self.output = nn.Linear(width, len(self.classes))
        self.register_buffer("bias_weights", torch.zeros(2))
        self.register_buffer("centre", torch.zeros(width))

    @torch.no_grad()
    def start_from_descriptions(self) -> None:
        """Type tokens start from the relations' types, and answer vectors and eq. 9's W from their wording."""
        relations = self.classes.relations
        heads = [name for relation in relations for name in relation.head_types] or ["subject"]
        tails = [name for relation in relations for name in relation.tail_types] or ["object"]
        words = self.encoder.tokenize([" " + " ".join(map(type_in_words, names)) for names in (heads, tails)])
        self.type_tokens.copy_(self.encoder.mean_embeddings([tokens.ids for tokens in words]))
        self.answers.copy_(self.relation_vectors(answer_prompts(self.encoder, relations, self.settings)))
        # Mask states are nearly parallel: only their differences say anything of a relation.
        self.output.weight.copy_(nn.functional.normalize(self.answers - self.answers.mean(0), dim=1))
        self.output.bias.zero_()

    def forward(self, prompts: Sequence[Prompt]) -> Reading:
        embeddings, visible = self.encoder.embed([prompt["ids"] for prompt in prompts])
        rows = torch.arange(len(prompts), device=visible.device)
        sub, mask, obj = torch.tensor([[p["sub"], p["mask"], p["obj"]] for p in prompts]).to(rows).unbind(1)
        embeddings = embeddings.index_put((rows, sub), self.type_tokens[0])
        layers = self.encoder(embeddings.index_put((rows, obj), self.type_tokens[1]), visible)
        last = layers[-1].float()
        relation = last[rows, mask]
        if self.settings.layer_attention:
            attended = layers[1:][-math.ceil(self.settings.attended_share * len(layers)) :]
            masks = torch.stack([layer[rows, mask] for layer in attended], dim=1).float()  # eq. 1
            affinity = (masks.tanh() * last[:, :1]).sum(dim=2) / math.sqrt(self.encoder.width)  # eq. 2-3
            relation = (affinity.softmax(dim=1)[:, :, None] * masks).sum(dim=1)  # eq. 4
        return Reading(relation, last[rows, sub], last[rows, obj], last)

    def classify(self, relation: Tensor) -> Tensor:
        """Eq. 9. Taking off a fixed centre only changes c, and keeps the first steps from being spent on it."""
        logits: Tensor = self.output(relation.relu() - self.centre)
        return logits

    @torch.no_grad()
    def relation_vectors(self, prompts: Sequence[Prompt]) -> Tensor:
        self.eval()
        vectors = torch.zeros(len(prompts), self.encoder.width, device=self.encoder.device)
        lengths = [len(prompt["ids"]) for prompt in prompts]
        for batch, found in in_batches(lengths, vectors.device, lambda rows: self([prompts[i] for i in rows]).relation):
            vectors[batch] = found
        return vectors

    def read(self, pairs: Sequence[Pair], shown: Shown = "sentence") -> Tensor:
        return self.relation_vectors(pair_prompts(self.encoder, pairs, self.settings, shown))

    @torch.no_grad()
    def log_probabilities(self, pairs: Sequence[Pair]) -> Floats:
        """[pair, class]."""
        if not pairs:
            return np.zeros((0, len(self.classes)), dtype=np.float32)
        vectors = self.read(pairs)
        biases: tuple[Shown, Shown] = ("mentions", "nothing")
        for weight, shown in zip(self.bias_weights, biases, strict=True):
            if weight:
                vectors -= weight * self.read(pairs, shown)  # eq. 7
        return self.classify(vectors).log_softmax(dim=1).cpu().numpy()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        manifest = _Manifest(self.settings, self.classes.relations)
        save_delta(self, PromptModel(self.settings, self.classes.relations), folder / "weights.safetensors")
        (folder / "prompt-model.json").write_bytes(TypeAdapter(_Manifest).dump_json(manifest, indent=2))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            manifest = TypeAdapter(_Manifest).validate_json((folder / "prompt-model.json").read_bytes())
        except (OSError, ValidationError) as error:
            raise RelmarkError(f"The model in {folder} is missing or damaged.") from error
        model = cls(manifest.settings, manifest.relations)
        apply_delta(model, folder / "weights.safetensors")
        model.encoder.finish()
        return model.to(best_device()).eval()
