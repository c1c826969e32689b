import huggingface_hub

from core.encoder import Encoder


def test_a_cached_encoder_loads_without_calling_anyone(base, monkeypatch):
    calls = []
    monkeypatch.setattr(huggingface_hub.get_session(), "send", lambda request, **options: calls.append(request))
    assert Encoder(base.settings.encoder).tokenize(["Ada"]) == base.encoder.tokenize(["Ada"])
    assert calls == []
