"""What a manifest's row, or a photo's folders, say of whose photo it is."""

import re
from dataclasses import dataclass
from datetime import date

from scoring.faces.views import View
from training.errors import DataError
from training.sheets.dates import Dates
from training.sheets.durations import DURATION
from training.sheets.messages import Says
from training.sheets.table import label, quoted

WORDS: dict[str, dict[str, str]] = {
    "stage": {
        "before": "before beforetreatment beforesurgery pre preop preoperative pretreatment presurgery baseline 術前 "
        "术前 手術前 手术前 治療前 治疗前 前",
        "after": "after aftertreatment aftersurgery post postop postoperative posttreatment postsurgery followup "
        "術後 术后 手術後 手术后 治療後 治疗后 後 后",
    },
    "sex": {"female": "female f woman 女 女性", "male": "male m man 男 男性", "other": "other x diverse 其他"},
    "view": {
        View.FRONTAL: "frontal front 正面 正位",
        View.OBLIQUE_RIGHT: "rightoblique obliqueright 右斜 右斜位 右斜面 右斜側面 右45度",
        View.OBLIQUE_LEFT: "leftoblique obliqueleft 左斜 左斜位 左斜面 左斜側面 左45度",
        View.PROFILE_RIGHT: "rightprofile profileright rightlateral 右側 右侧 右側面 右侧面 右側位 右侧位",
        View.PROFILE_LEFT: "leftprofile profileleft leftlateral 左側 左侧 左側面 左侧面 左側位 左侧位",
        View.OTHER: "other 其他",
    },
}
_MEANINGS = {
    field: {word: value for value, words in own.items() for word in words.split()} for field, own in WORDS.items()
}
_OF_SURGERY = "[ -]?(op(erative)?|treatment|surgery)?"
_STAGES = {
    "before": re.compile(rf"(?<![a-z])(before|baseline|pre{_OF_SURGERY})(?![a-z])|[術术療疗]前|初[診诊]", re.I),
    "after": re.compile(rf"(?<![a-z])(after|post{_OF_SURGERY}|follow[ -]?up|pod)(?![a-z])|[術术療疗][後后]", re.I),
}
_NO_RECORD = re.compile(r"#?n/?a|none|null|unknown|[-0?.\N{EN DASH}\N{EM DASH}]+|#[a-z/0]+[!?]|無|无|不詳|不详", re.I)
_UNKNOWN_WORD = {"stage": Says.NOT_A_STAGE, "sex": Says.NOT_A_SEX, "view": Says.NOT_A_VIEW}
_LENGTHS = {"record_number": 100, "name": 200, "family_name": 100, "given_name": 99, "procedure": 200, "group": 100}
_SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d+|\d[.,]\d+E\d+|#{3,}", re.IGNORECASE)
DATE_FIELDS = ("birth_date", "visit_date")
_OTHER_NAMES = {"file": "photo", "record": "record_number", "birth": "birth_date", "date": "visit_date"}


@dataclass(frozen=True)
class Line:
    row: int  # of the manifest, or 0
    record_number: str
    name: str = ""
    birth_date: date | None = None
    visit_date: date | None = None
    stage: str = ""
    procedure: str = ""
    sex: str = ""
    group: str = ""
    view: str = ""


def field_named(name: str) -> str:
    """As a user may type it: "Birth date", "birth_date" or "birth"."""
    name = "_".join(re.split(r"[\s_-]+", name.strip().casefold()))
    return _OTHER_NAMES.get(name, name)


def meaning(field: str, text: str) -> str:
    """Nothing, if the word is unknown. A stage may stand among other words, as in "3 months post-op"."""
    if (found := _MEANINGS[field].get(label(text), "")) or field != "stage":
        return found
    named = [stage for stage, pattern in _STAGES.items() if pattern.search(text.replace("_", " "))]
    return named[0] if len(named) == 1 else ""


def without_stage(text: str) -> str:
    """The rest of a heading such as "NOSE post-op 6 months"."""
    for pattern in (*_STAGES.values(), DURATION):
        text = pattern.sub("", text.replace("_", " "))
    return " ".join(re.sub(r"\(\s*\)", "", text).split()).strip(" ,:").removesuffix(" -")


def value_of(field: str, text: str, dates: Dates) -> str | date:
    if field in DATE_FIELDS:
        return dates.read(text)
    if field in WORDS:
        if not (value := meaning(field, text)):
            raise DataError(_UNKNOWN_WORD[field](text=quoted(text), choices=", ".join(WORDS[field])))
        return value
    if len(text) > _LENGTHS[field]:
        raise DataError(Says.CELL_TOO_LONG(most=_LENGTHS[field]))
    if field == "record_number":
        if _NO_RECORD.fullmatch(text):
            raise DataError(Says.RECORD_NUMBER_MISSING())
        if _SHORTENED.fullmatch(text):
            raise DataError(Says.RECORD_NUMBER_SHORTENED(text=quoted(text)))
        return text[2:-1] if re.fullmatch(r'=".+"', text) else text.removeprefix("'")  # tricks that keep its zeros
    return text
