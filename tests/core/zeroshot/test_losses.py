"""One gradient step on each loss must move things the right way."""

import torch
from torch.nn.functional import cosine_similarity, normalize

from core.zeroshot import losses

TRUE, WRONG = torch.tensor([[True, False, False]]), torch.tensor([[False, True, False]])


def stepped(start, loss_of):
    value = torch.tensor(start, requires_grad=True)
    loss_of(value).backward()
    return value.detach(), (value - 0.1 * value.grad).detach()


def test_similarity_pulls_a_pair_to_its_description():
    description = torch.tensor([[1.0, 0.0]])
    before, after = stepped([[0.3, 1.0]], lambda x: losses.similarity_loss(x, description))
    assert cosine_similarity(after, description) > cosine_similarity(before, description)


def test_homogenisation_parts_close_descriptions_and_leaves_distant_ones():
    def loss(descriptions):
        return losses.homogenisation_loss(normalize(descriptions) @ normalize(descriptions).T, 0.95)

    before, after = stepped([[1.0, 0.1], [1.0, -0.1], [-1.0, 0.0]], loss)
    assert cosine_similarity(after[:1], after[1:2]) < cosine_similarity(before[:1], before[1:2])
    assert after[2].equal(before[2])
    assert loss(torch.eye(2)) == 0


def test_margin_raises_the_true_score_and_lowers_the_hardest_wrong_one():
    before, after = stepped([[0.5, 0.48, 0.9]], lambda scores: losses.margin_loss(scores, TRUE, WRONG, 0.06))
    assert (after - before).sign().tolist() == [[1, -1, 0]]
    assert losses.margin_loss(torch.tensor([[0.5, 0.4, 0.9]]), TRUE, WRONG, 0.06) == 0


def test_softmax_puts_no_relation_between_the_true_and_the_wrong():
    before, after = stepped([[0.0, 0.0, 0.0]], lambda x: losses.softmax_loss(x, torch.zeros(1), TRUE, WRONG))
    assert (after - before).sign().tolist() == [[1, -1, 0]]
    before, after = stepped([0.0], lambda none: losses.softmax_loss(torch.zeros(1, 3), none, TRUE & False, WRONG))
    assert after > before
