"""Chinese characters, and the spacing and punctuation between them."""

import re

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
"""The ranges of Chinese characters, for use inside a regular expression's brackets."""
_FULL_WIDTH = {",": "，", ";": "；", ":": "：", "?": "？", "!": "！", "(": "（", ")": "）"}
_PLAIN_LATIN = {
    code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code).isalnum() or code == 0xFF05
}
# Not in "1,000", "10:30" or a field.
_HALF_WIDTH_MARK = re.compile(r"\[[^\[\]]*\]|(?<!\d)[,:]|[,:](?!\d)|[;?!()]")
_WIDE = f"[{HAN}，。、；：？！（）【】]"
_STRAY_SPACE = re.compile(rf"(\[#[^\[\]]*\])|(?<={_WIDE}) | (?={_WIDE})")
_DECIMAL_POINT = re.compile(r"(?<=\d)．(?=\d)")


def typeset(text: str) -> str:
    """Normalise to full-width punctuation, and half-width letters and digits.

    Spaces are kept only among those letters and digits.
    """
    text = _DECIMAL_POINT.sub(".", " ".join(text.translate(_PLAIN_LATIN).split()))
    text = _HALF_WIDTH_MARK.sub(lambda mark: _FULL_WIDTH.get(mark[0], mark[0]), text)
    return without_stray_spaces(text)


def without_stray_spaces(text: str) -> str:
    """Remove the single spaces beside Chinese characters, from text in any language."""
    return _STRAY_SPACE.sub(lambda space: space[1] or "", text)
