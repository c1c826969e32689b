import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.batching import in_batches
from core.progress import silent
from core.training import optimise

CPU = torch.device("cpu")


def exhaust_memory():
    torch.empty(1 << 50)


@given(st.lists(st.integers(1, 100), max_size=200), st.integers(100, 3000))
def test_every_row_is_run_once_whatever_the_memory(lengths, room):
    def run(rows):
        if len(rows) * max(lengths[row] for row in rows) > room:
            exhaust_memory()
        return [lengths[row] for row in rows]

    done = in_batches(lengths, CPU, run)
    assert sorted(pair for rows, found in done for pair in zip(rows, found, strict=True)) == list(enumerate(lengths))


def test_a_row_that_does_not_fit_alone_is_an_error():
    with pytest.raises(RuntimeError, match="allocate memory"):
        in_batches([5, 5], CPU, lambda rows: exhaust_memory())


def test_training_in_smaller_parts_gives_the_same_weights():
    def trained(room):
        torch.manual_seed(0)
        model, batches = torch.nn.Linear(3, 1), torch.randn(5, 11, 4)

        def loss(rows):
            if len(rows) > room:
                exhaust_memory()
            return (model(rows[:, :3]) - rows[:, 3:]).square().mean()

        optimise(model, [(model.parameters(), 0.1)], batches, loss, steps=5, warmup=0, progress=silent)
        return model.weight

    assert torch.allclose(trained(room=3), trained(room=11), atol=1e-5)
    with pytest.raises(RuntimeError, match="allocate memory"):
        trained(room=0)
