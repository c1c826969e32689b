"""The prompt-tuned model's losses (section 2.2)."""

from torch import Tensor
from torch.nn.functional import cosine_similarity, cross_entropy

from core.classes import IMPOSSIBLE


def mask_loss(logits: Tensor, true: Tensor, known: Tensor) -> Tensor:
    """Eq. 10: cross-entropy over the classes that a label speaks of, shared among its relations."""
    return cross_entropy(logits.masked_fill(~known, IMPOSSIBLE), true / true.sum(dim=1, keepdim=True))


def matching_loss(relation: Tensor, true_answer: Tensor, wrong_answer: Tensor, margin: float) -> Tensor:
    """Eq. 5, with its sign corrected: max(0, cos(x, wrong) − cos(x, true) + γ)."""
    gap = cosine_similarity(relation, wrong_answer) - cosine_similarity(relation, true_answer)
    return (gap + margin).relu().mean()


def structure_loss(true: tuple[Tensor, Tensor, Tensor], corrupted: tuple[Tensor, Tensor, Tensor]) -> Tensor:
    """Eq. 6, mended: −log p(true) − log(1 − p(corrupted)), with p = (1 + cos(head + relation, tail)) / 2."""

    def plausibility(head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        return ((1 + cosine_similarity(head + relation, tail)) / 2).clamp(1e-6, 1 - 1e-6)

    return -(plausibility(*true).log() + (1 - plausibility(*corrupted)).log()).mean()
