"""Telling when a text is beyond the shipped models, whose vocabularies are English."""

import re

NOT_ENGLISH = "Passages in a script that the English models can't read, whose suggestions will be poor"
_BEYOND_LATIN = re.compile(r"[^\W\x00-\u024f\u1e00-\u1eff]")


def is_beyond_the_models(text: str) -> bool:
    return not text.isascii() and len(_BEYOND_LATIN.findall(text)) > len(text) / 4
