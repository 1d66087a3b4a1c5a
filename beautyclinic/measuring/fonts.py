"""The typeface that has Chinese, Japanese and Korean beside Latin letters."""

from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from PIL import ImageFont

CJK_FONT = Path(str(files("cvttf_NotoSansCJK_Regular") / "NotoSansCJKtc-Regular.otf"))


@lru_cache(maxsize=8)
def for_pictures(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(CJK_FONT, size)
