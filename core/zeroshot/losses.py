"""UFSC's losses. `true` and `wrong` are masks over the last axis of the scores."""

import torch
from torch import Tensor
from torch.nn import functional

_NEVER = -1e4


def similarity_loss(contexts: Tensor, descriptions: Tensor) -> Tensor:
    """Eq. 5-6: (cos(x, y) − 1)², for each pair and its true description."""
    return (functional.cosine_similarity(contexts, descriptions, dim=-1) - 1).square().mean()


def homogenisation_loss(aggregation: Tensor, margin: float) -> Tensor:
    """Eq. 8: max(0, highest aggregation with another description − margin)."""
    itself = torch.eye(len(aggregation), dtype=torch.bool, device=aggregation.device)
    return (aggregation.masked_fill(itself, _NEVER).amax(dim=1) - margin).relu().mean()


def margin_loss(scores: Tensor, true: Tensor, wrong: Tensor, interval: float) -> Tensor:
    """Eq. 11, with its sign corrected: max(0, hardest wrong − true + interval)."""
    hardest = scores.masked_fill(~wrong, _NEVER).amax(dim=1, keepdim=True)
    return (hardest - scores + interval)[true].relu().mean()


def softmax_loss(logits: Tensor, unrelated: Tensor, true: Tensor, wrong: Tensor) -> Tensor:
    """Each true class must beat "no relation" and the wrong ones, and "no relation" the wrong ones.

    The second term holds for related pairs too: a project may not have described their relation.
    """
    rivals = torch.cat([logits.masked_fill(~wrong, _NEVER), unrelated[:, None]], dim=1).logsumexp(dim=1)
    for_true = functional.softplus(rivals[:, None] - logits)[true].sum()
    return (for_true + 0.5 * (rivals - unrelated).sum()) / true.sum().clamp(min=1)
