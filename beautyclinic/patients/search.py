"""Finding a patient by any part of a word, without reading every record."""

import unicodedata

TERM_LENGTH = 8
AFTER_EVERY_LETTER = "\U0010ffff"


def fold(text: str) -> str:
    """For matching: without letter case, accents or doubled spaces."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())


def words(query: str) -> list[str]:
    return fold(query).replace(",", " ").replace("\0", " ").split()[:10]


def terms(search_text: str) -> set[str]:
    """The start of every ending of every word, so that any part of a word begins some term."""
    return {word[start : start + TERM_LENGTH] for word in search_text.split() for start in range(len(word))}
