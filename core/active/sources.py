"""Apart from the models, so that the web process can name them without importing torch."""

from typing import Literal

Source = Literal["zero-shot", "quick learner", "few-shot"]
