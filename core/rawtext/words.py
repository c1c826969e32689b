"""Where words begin and end."""

import re
import unicodedata

# Thai, kana, Chinese characters: no spaces mark their words. Korean attaches its particles.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]")


def inside_word(text: str, position: int) -> bool:
    """Whether a cut at this offset would break a word or part a letter from its accent."""
    if not 0 < position < len(text):
        return False
    before, after = text[position - 1], text[position]
    return (_is_mark(after) and not before.isspace()) or (_joins(before) and _joins(after))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _joins(character: str) -> bool:
    accent = _is_mark(character) and character != "\ufe0f"  # That one ends an emoji.
    return (character.isalnum() or accent) and not _UNSPACED.match(character)
