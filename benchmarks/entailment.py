"""Zero-shot relations by natural language inference: does the sentence entail the relation, said of the pair?"""

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from core.classes import Classes
from core.corpus import Pair
from core.device import best_device, mixed_precision

MODEL = "facebook/bart-large-mnli"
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
        self.model = AutoModelForSequenceClassification.from_pretrained(MODEL).to(best_device()).eval()

    @torch.no_grad()
    def _entailed(self, pair: Pair) -> np.ndarray:
        text = pair.passage.text
        names = [text[mention.start : mention.end] for mention in pair.mentions]
        hypotheses = [
            HYPOTHESES[relation.name].format(head=head, tail=tail)
            for relation in self.classes.relations
            for head, tail in (names, names[::-1])
        ]
        inputs = self.tokenizer([text] * len(hypotheses), hypotheses, padding=True, return_tensors="pt")
        with mixed_precision(best_device()):
            logits = self.model(**inputs.to(best_device())).logits
        return logits.float().softmax(dim=1)[:, self.model.config.label2id["entailment"]].cpu().numpy()

    def at_each_threshold(self, pairs: list[Pair]) -> list[np.ndarray]:
        """Predictions for several thresholds, so that the best can be taken: that favours this model."""
        entailed = np.stack([self._entailed(pair) for pair in pairs])
        tables = (np.insert(entailed, 0, threshold, axis=1) for threshold in (0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99))
        return [table == table.max(axis=1, keepdims=True) for table in tables]
