"""What the person behind the camera should know of a photo."""

from collections.abc import Iterable
from typing import NamedTuple

from scoring.findings import WARNINGS
from scoring.text import Message

_SPOILS = {"other_view", "eyes_closed", "head_turned", "soft_focus"}


class Advice(NamedTuple):
    retake: bool = False
    sentences: tuple[str, ...] = ()


def advice_on(refusal: str, warnings: Iterable[str], meant_to_smile: bool) -> Advice:
    if refusal:
        return Advice(True, (str(Message(refusal)),))
    codes = [code for code in warnings if not (meant_to_smile and code == "expression")]
    return Advice(bool(_SPOILS.intersection(codes)), tuple(str(WARNINGS[code]) for code in codes))
