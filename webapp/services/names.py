import unicodedata

from core.errors import RelmarkError


def checked_text(text: str, what: str, longest: int, may_be_empty: bool = False) -> str:
    """One line of text, with its spacing tidied."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not text and not may_be_empty:
        raise RelmarkError(f"{what} can't be empty.")
    if len(text) > longest:
        raise RelmarkError(f"{what} has {len(text):,} characters; the limit is {longest:,}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise RelmarkError(f"{what} can't hold control characters.")
    return text
