"""The prompt-tuned model's settings. The defaults are the fast profile's; PAPER follows the paper."""

from dataclasses import dataclass

from core.encoder import EncoderSource


@dataclass(frozen=True)
class Settings:
    encoder: EncoderSource = EncoderSource(  # noqa: RUF009 (frozen)
        "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
    )
    max_tokens: int = 64
    mark_mentions: bool = True
    """Mark the mentions in the sentence and name their types, which the paper's template does not."""
    layer_attention: bool = True
    """Eq. 1-4. Without it, the last layer's mask state is used."""
    attended_share: float = 0.25
    """The share of the layers, from the top, that the attention reads. The first is never read."""

    prompt_epochs: float = 1
    prompt_learning_rate: float = 3e-3
    epochs: float = 6
    min_steps: int = 80
    max_steps: int = 300
    learning_rate: float = 6e-5
    frozen_share: float = 0.33
    """The share of the layers, from the bottom, that stay as they are."""
    batch_size: int = 12
    dropout: bool = False
    matching_weight: float = 0.1
    """α of eq. 11."""
    structure_weight: float = 0.01
    """β of eq. 11."""
    matching_margin: float = 0.3
    """γ of eq. 5."""
    bias_step: float | None = 0.25
    """The step of eq. 8's grid, or None for no bias removal."""
    bias_min_gain: float = 3
    """Bias removal is used only if it is worth about this many more validation labels right."""


LARGE = Settings(
    encoder=EncoderSource("FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59"),
    learning_rate=4e-5,
    frozen_share=0.34,
)

MULTILINGUAL = Settings(
    encoder=EncoderSource("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089")
)

BY_PROFILE = {"fast": Settings(), "accurate": LARGE, "multilingual": MULTILINGUAL}
STEPS_ON_GPU = 5000
"""The usual limit only serves to keep a run short on a processor."""

PAPER = Settings(
    encoder=LARGE.encoder,
    max_tokens=256,
    mark_mentions=False,
    attended_share=1.0,
    prompt_epochs=7,
    epochs=10,
    min_steps=1,
    max_steps=1_000_000,
    learning_rate=3e-5,
    frozen_share=0.0,
    batch_size=8,
    dropout=True,
    bias_step=0.05,
    bias_min_gain=0,
)
