"""Zero-shot relations by natural language inference: does the sentence entail the relation, said of the pair?"""

from itertools import compress

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from core.classes import IMPOSSIBLE, Classes
from core.corpus import Pair
from core.device import best_device, fast_precision

MODEL = "facebook/bart-large-mnli"
THRESHOLDS = (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995)
# Model-written for CoNLL04, which serves such a model better than a generic template with the description in it.
HYPOTHESES = {
    "works for": "{head} works for {tail}.",
    "killed": "{head} killed {tail}.",
    "based in": "{head} is an organization based in {tail}.",
    "lives in": "{head} lives in {tail}.",
    "located in": "{head} is a place located in {tail}.",
}


class Entailment:
    def __init__(self, classes: Classes) -> None:
        self.classes, self.tokenizer = classes, AutoTokenizer.from_pretrained(MODEL)
        model = AutoModelForSequenceClassification.from_pretrained(MODEL, dtype=fast_precision(best_device()))
        self.model = model.to(best_device()).eval()

    @torch.no_grad()
    def _entailed(self, pair: Pair, allowed: np.ndarray) -> np.ndarray:
        text = pair.passage.text
        names = [text[mention.start : mention.end] for mention in pair.mentions]
        hypotheses = [
            HYPOTHESES[relation.name].format(head=head, tail=tail)
            for relation in self.classes.relations
            for head, tail in (names, names[::-1])
        ]
        entailed, asked = np.zeros(len(hypotheses)), list(compress(hypotheses, allowed))
        if asked:
            inputs = self.tokenizer([text] * len(asked), asked, padding=True, return_tensors="pt")
            logits = self.model(**inputs.to(best_device())).logits
            entailed[allowed] = logits.float().softmax(dim=1)[:, self.model.config.label2id["entailment"]].cpu()
        return entailed

    def at_each_threshold(self, pairs: list[Pair], constraints: np.ndarray) -> list[np.ndarray]:
        """Predictions for several thresholds, so that the best can be taken: that favours this model.

        Hypotheses that the entity types rule out are not read.
        """
        allowed = constraints.reshape(len(pairs), -1) > IMPOSSIBLE
        entailed = np.stack(list(map(self._entailed, pairs, allowed, strict=True)))
        tables = (np.insert(entailed, 0, threshold, axis=1) for threshold in THRESHOLDS)
        return [table == table.max(axis=1, keepdims=True) for table in tables]
