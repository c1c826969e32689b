import huggingface_hub
import pytest
import torch

from core.encoder import Encoder
from core.zeroshot.settings import ACCURATE, Settings


def test_a_cached_encoder_loads_without_calling_anyone(base, monkeypatch):
    calls = []
    monkeypatch.setattr(huggingface_hub.get_session(), "send", lambda request, **options: calls.append(request))
    assert Encoder(base.settings.encoder).tokenize(["Ada"]) == base.encoder.tokenize(["Ada"])
    assert calls == []


@pytest.mark.parametrize("source", [Settings().encoder, ACCURATE.encoder], ids=["absolute", "relative"])
def test_a_token_is_read_by_its_position_and_not_by_its_place(source):
    encoder = Encoder(source).eval()
    embeddings, visible = encoder.embed([encoder.delimited(encoder.tokenize(["Ada founded Acme in Leeds"])[0].ids)])
    count = visible.shape[1]
    order, everything = torch.arange(count).roll(3), torch.ones(1, 1, count, count, dtype=torch.bool)
    with torch.no_grad():
        shuffled = encoder(embeddings[:, order], everything, order[None])[-1]
        assert torch.cosine_similarity(shuffled, encoder(embeddings, visible)[-1][:, order], dim=-1).min() > 0.999
