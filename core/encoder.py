"""The pretrained encoder under both models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from torch import Tensor, nn
from torch.nn import functional

from core.corpus import Pair
from core.device import fast_precision, has_gpu, mixed_precision
from core.errors import RelmarkError
from core.tokens import Tokens, Window, type_in_words, window

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class EncoderSource:
    """A Hugging Face model or a local folder. A revision keeps trained deltas matching it."""

    name: str
    revision: str | None = None

    @property
    def options(self) -> dict[str, Any]:
        """For `from_pretrained`, which otherwise calls the hub for a cached model too, and waits if that is down."""
        cached = (
            not Path(self.name).exists()
            and self._has("model.safetensors")
            and (self._has("tokenizer.json") or self._has("vocab.txt"))
        )
        return {"revision": self.revision, "local_files_only": cached, "trust_remote_code": False}

    def pinned(self) -> Self:
        """With the revision that is current now, or a folder's full path."""
        if Path(self.name).exists():
            return replace(self, name=str(Path(self.name).resolve()))
        try:
            return replace(
                self, revision=Path(hf_hub_download(self.name, "config.json", revision=self.revision)).parent.name
            )
        except (OSError, ValueError) as error:
            raise RelmarkError(f"The encoder {self.name} is no folder, and was not found on the hub.") from error

    def _has(self, file: str) -> bool:
        return isinstance(try_to_load_from_cache(self.name, file, revision=self.revision), str)


class Encoder(nn.Module):
    def __init__(self, source: EncoderSource, dropout: bool = True) -> None:
        super().__init__()
        self.dropout = dropout
        try:
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source.name, **source.options)
            self.model: Any = transformers.AutoModel.from_pretrained(
                source.name,
                **source.options,
                use_safetensors=True,
                attn_implementation="eager",
                dtype=torch.float32,
            )
        except (OSError, ValueError) as error:
            raise RelmarkError(f"The encoder {source.name} could not be loaded: {error}") from error
        if None in (self.tokenizer.mask_token_id, self.tokenizer.cls_token_id, self.tokenizer.sep_token_id):
            raise RelmarkError(
                f"{source.name} is no encoder of BERT's kind: it lacks a mask, start or separator token."
            )
        self._precision = torch.float32
        self.width: int = self.model.config.hidden_size
        self.depth: int = self.model.config.num_hidden_layers

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and self.dropout)

    def finish(self) -> None:
        """For a model that trains no more: on a processor, its layers are rounded once instead of at each pass."""
        if not has_gpu():
            self._precision = fast_precision(self.device)
            for part in self.model.children():
                if part is not self.model.embeddings:
                    part.to(self._precision)
            self.model.embeddings.register_forward_hook(lambda module, inputs, output: output.to(self._precision))

    def tune_above(self, frozen_share: float) -> nn.ModuleList:
        """Freeze all but the layers above this share of them, and give those.

        Embeddings never change: words that training doesn't see must stay comparable with those that it does.
        """
        self.requires_grad_(False)
        lists = (module for module in self.model.modules() if isinstance(module, nn.ModuleList))
        layers = next(layers for layers in lists if len(layers) == self.depth)
        return layers[int(frozen_share * self.depth) :].requires_grad_(True)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def takes_positions(self) -> bool:
        """Whether `forward` can be told each token's position, and which tokens it may read."""
        return self.model.config.model_type in ("bert", "camembert", "electra", "mpnet", "roberta", "xlm-roberta")

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        """Tokens without delimiters. A "[MASK]" in a text is read as ordinary characters."""
        batch = self.tokenizer(
            list(texts), add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True
        )
        return [
            Tokens(ids, [start for start, _ in offsets], [end for _, end in offsets])
            if ids
            else Tokens([self.tokenizer.unk_token_id], [0], [0])
            for ids, offsets in zip(batch["input_ids"], batch["offset_mapping"], strict=True)
        ]

    def windows(self, pairs: Sequence[Pair], size: int) -> list[Window]:
        texts = list(dict.fromkeys(pair.passage.text for pair in pairs))
        tokens = dict(zip(texts, self.tokenize(texts), strict=True))
        return [window(tokens[pair.passage.text], pair.mentions, size) for pair in pairs]

    def type_ids(self, pairs: Sequence[Pair]) -> dict[str | None, list[int]]:
        """The tokens of each entity type that the pairs have."""
        types = {mention.type for pair in pairs for mention in pair.mentions}
        return {name: self.tokenize([f" {type_in_words(name)}"])[0].ids[:4] if name else [] for name in types}

    def delimited(self, ids: Sequence[int]) -> list[int]:
        return [self.tokenizer.cls_token_id, *ids, self.tokenizer.sep_token_id]

    def padded(self, rows: Sequence[Sequence[int]], filler: int = 0) -> Tensor:
        longest = max(map(len, rows))
        if torch.is_grad_enabled() and fast_precision(self.device) != torch.float32:
            # 16-bit kernels are compiled for each shape, which would take a quarter of a training run.
            longest += -longest % 8
        return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows], device=self.device)

    def embed(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Word embeddings, and a mask of what is not padding."""
        ids = self.padded(rows, self.tokenizer.pad_token_id)
        return self.model.get_input_embeddings()(ids), self.padded([[1] * len(row) for row in rows]).bool()

    def mean_embeddings(self, bags: Sequence[Sequence[int]]) -> Tensor:
        return pool(self.model.get_input_embeddings().weight, bags)

    def forward(self, embeddings: Tensor, visible: Tensor, positions: Tensor | None = None) -> list[Tensor]:
        """The states after each layer.

        `visible` is [row, token], or [row, 1, reader, token] to say which tokens each token may read.
        """
        placed = {}
        if visible.dim() == 4:
            visible = torch.where(visible, 0.0, -1e4)
        if positions is not None:
            # RoBERTa counts positions from after its padding index.
            first_position = getattr(self.model.embeddings, "padding_idx", -1) + 1
            placed["position_ids"] = positions + first_position
            if self.model.config.model_type == "mpnet":
                # MPNet also adds a bias for the distance in the sequence, which the mask can trade for the true one.
                in_sequence = torch.arange(positions.shape[1], device=self.device)[None]
                visible = visible + self._distance_bias(positions) - self._distance_bias(in_sequence)
        if visible.is_floating_point():
            visible = visible.to(self._precision)
        with mixed_precision(self.device):
            output = self.model(inputs_embeds=embeddings, attention_mask=visible, output_hidden_states=True, **placed)
        return list(output.hidden_states[1:])

    def _distance_bias(self, positions: Tensor) -> Tensor:
        buckets = self.model.encoder.relative_position_bucket(positions[:, None] - positions[:, :, None])
        bias: Tensor = self.model.encoder.relative_attention_bias(buckets)
        return bias.permute(0, 3, 1, 2)


def pool(states: Tensor, bags: Sequence[Sequence[int]], mode: str = "mean") -> Tensor:
    """One vector for each bag of rows of `states`. An empty bag gives zeros."""
    rows = torch.tensor([row for bag in bags for row in bag], dtype=torch.long, device=states.device)
    offsets = torch.tensor([0, *accumulate(map(len, bags[:-1]))], device=states.device)
    return functional.embedding_bag(rows, states.float(), offsets, mode=mode)
