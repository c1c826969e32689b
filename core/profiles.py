"""Profiles, and which text each can read. The web process uses this, so it needs no torch.

A profile is a trained base in a folder. Three come with Relmark.
"""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random

import chardet

from core.errors import RelmarkError

SHIPPED = {
    "fast": "English, for a processor",
    "accurate": "English, for a GPU or with patience",
    "multilingual": "about fifty languages",
}
SHIPPED_BASES = Path(__file__).parent / "zeroshot" / "bases"
BASE_FILES = ("settings.json", "weights.safetensors", "scripts.json")
UNREADABLE = "Passages in a script that this profile can't read, whose suggestions will be poor"

_SAMPLE_SIZE = 200
# English vocabularies hold up to 500 stray Chinese or Cyrillic tokens, which is not enough to read with.
_TOKENS_TO_READ_A_SCRIPT = 600
_FOREIGN_SHARE = 0.2
# In less text than this, a few foreign names are enough to mistake English.
_MIN_LANGUAGE_SAMPLE = 600


@cache
def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def scripts_in_vocabulary(tokens: Iterable[str]) -> list[str]:
    counts = Counter(script for token in tokens for script in set(map(_script, token)) if script)
    return sorted(script for script, count in counts.items() if count >= _TOKENS_TO_READ_A_SCRIPT)


@cache
def readable_scripts(base: Path) -> frozenset[str]:
    try:
        return frozenset(json.loads((base / "scripts.json").read_bytes()))
    except (OSError, ValueError) as error:
        raise RelmarkError(f"{base} holds no base. `relmark train-base` makes one.") from error


def script_of(text: str) -> str:
    """Latin, unless a quarter of the text is in other scripts."""
    if text.isascii():
        return "LATIN"
    others = Counter(map(_script, unicodedata.normalize("NFKC", text)))
    del others[""], others["LATIN"]
    return others.most_common(1)[0][0] if others.total() > len(text) / 4 else "LATIN"


@dataclass
class Languages:
    """What the texts that pass by are written in."""

    scripts: Counter[str] = field(default_factory=Counter)
    sample: list[str] = field(default_factory=list)
    _seen: int = 0
    _random: Random = field(default_factory=lambda: Random(0))

    def add(self, text: str) -> None:
        self.scripts[script_of(text)] += 1
        self._seen += 1
        if len(self.sample) < _SAMPLE_SIZE:
            self.sample.append(text[:400])
        elif (place := int(self._random.random() * self._seen)) < _SAMPLE_SIZE:
            self.sample[place] = text[:400]

    def are_foreign(self) -> bool:
        """Whether a fifth of the texts are in another script, or most are not in English."""
        sample = " ".join(self.sample)
        if self._seen - self.scripts["LATIN"] > _FOREIGN_SHARE * self._seen:
            return True
        return len(sample) >= _MIN_LANGUAGE_SAMPLE and chardet.detect(sample.encode())["language"] not in ("en", None)

    def unreadable(self, base: Path) -> int:
        return sum(count for script, count in self.scripts.items() if script not in readable_scripts(base))


def for_hardware(has_gpu: bool) -> str:
    return "accurate" if has_gpu else "fast"


def digest(base: Path) -> str:
    """Vectors are only good for the weights that made them, and are stored under this."""
    return hashlib.sha256((base / "weights.safetensors").read_bytes()).hexdigest()[:12]
