"""A date in a search, however it is spelled."""

import re

from django.utils import dates, translation

from beautyclinic.patients.search import plain

_DAY, _YEAR = r"(?P<day>\d{1,2})(?:\.|st|nd|rd|th)?", r"(?P<year>\d{4})"
_FIGURES = [
    re.compile(rf"(?<!\S){_YEAR}[./-](?P<month>\d{{1,2}})[./-](?P<day>\d{{1,2}})(?!\S)"),
    re.compile(rf"(?<!\S)(?P<day>\d{{1,2}})[./ -] ?(?P<month>\d{{1,2}})[./ -] ?{_YEAR}(?!\S)"),
    re.compile(rf"(?<!\S){_YEAR} ?年 ?(?P<month>\d{{1,2}}) ?月(?: ?(?P<day>\d{{1,2}}) ?日?)?(?!\S)"),
]
_MONTH = r"(?P<name>[^\W\d_]{3,})\.?"
_WORDED = [
    re.compile(rf"(?<!\S){spelling}(?!\S)")
    for spelling in (f"{_DAY}[ -]?{_MONTH}[ -]?{_YEAR}", f"{_MONTH} {_DAY} {_YEAR}", f"{_MONTH} {_YEAR}")
]


def as_stored(words: list[str]) -> list[str]:
    """The same words, with a date among them as search text holds it: 1980-05-17, or 1980-05."""
    query = " ".join(words)
    for pattern in (*_FIGURES, *_WORDED):
        for match in pattern.finditer(query):
            if day := _iso(match):
                return f"{query[: match.start()]}{day}{query[match.end() :]}".split()
    return words


def _iso(match: re.Match[str]) -> str:
    parts = match.groupdict()
    month, day = _month(parts["name"]) if "name" in parts else int(parts["month"]), int(parts.get("day") or 0)
    if match.re is _FIGURES[1]:
        if day != month and max(day, month) <= 12:
            return ""  # either could be the month
        month, day = sorted((month, day))
    if not 1 <= month <= 12:
        return ""
    return f"{parts['year']}-{month:02}" + (f"-{day:02}" if day else "")


def _month(start: str) -> int:
    """By the start of its name in the reader's language, or else in English. 0 if it fits none, or several."""
    for language in (translation.get_language(), "en"):
        with translation.override(language):
            tables = (dates.MONTHS, dates.MONTHS_3, dates.MONTHS_ALT)
            fits = {month for names in tables for month, name in names.items() if plain(str(name)).startswith(start)}
        if len(fits) == 1:
            return fits.pop()
    return 0
