"""The usual fine-tuning baseline: a linear head on the states of the markers that open the two mentions."""

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from core.corpus import Pair
from core.device import best_device, mixed_precision
from core.progress import silent
from core.training import optimise

MARKERS = ("<e1>", "</e1>", "<e2>", "</e2>")


def marked(pair: Pair, markers: tuple[str, ...] = MARKERS) -> str:
    """The sentence with two markers around its earlier mention and two around its later one."""
    text = pair.passage.text
    places = [place for mention in pair.mentions for place in (mention.start, mention.end)]
    for place, _, marker in sorted(zip(places, range(4), markers, strict=True), reverse=True):
        text = f"{text[:place]} {marker} {text[place:]}"
    return " ".join(text.split())


class EntityMarkers(torch.nn.Module):
    def __init__(self, encoder: str, classes: int) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        self.tokenizer.add_tokens(list(MARKERS))
        self.encoder = AutoModel.from_pretrained(encoder)
        self.encoder.resize_token_embeddings(len(self.tokenizer), mean_resizing=False)
        self.head = torch.nn.Linear(2 * self.encoder.config.hidden_size, classes)
        self.to(best_device())

    def forward(self, pairs: list[Pair]) -> torch.Tensor:
        texts = list(map(marked, pairs))
        batch = self.tokenizer(texts, padding=True, pad_to_multiple_of=8, return_tensors="pt").to(best_device())
        with mixed_precision(best_device()):
            states = self.encoder(**batch).last_hidden_state.float()
        openers = [states[batch["input_ids"] == id_] for id_ in self.tokenizer.convert_tokens_to_ids(MARKERS[::2])]
        return self.head(torch.cat(openers, dim=1))

    def fit(self, pairs: list[Pair], classes: np.ndarray, epochs: int, seed: int) -> None:
        generator = np.random.default_rng(seed)
        batches = [
            rows for _ in range(epochs) for rows in np.array_split(generator.permutation(len(pairs)), len(pairs) // 12)
        ]

        def loss(rows: np.ndarray) -> torch.Tensor:
            logits = self([pairs[row] for row in rows])
            return torch.nn.functional.cross_entropy(logits, torch.from_numpy(classes[rows]).to(logits.device))

        rates = [(self.encoder.parameters(), 5e-5), (self.head.parameters(), 5e-4)]
        optimise(self, rates, batches, loss, steps=len(batches), warmup=0.1, progress=silent)

    @torch.no_grad()
    def logits(self, pairs: list[Pair]) -> np.ndarray:
        order = np.argsort([len(pair.passage.text) for pair in pairs])
        found = [self([pairs[row] for row in rows]) for rows in np.array_split(order, len(pairs) // 32 + 1)]
        return torch.cat(found).cpu().numpy()[order.argsort()]
