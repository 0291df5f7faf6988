"""Spoken numbers, in English and Chinese, and their digits."""

import re

_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{character: value for value, character in enumerate("零一二三四五六七八九")},
    "两": 2,
}
_MULTIPLIERS = {"hundred": 100, "十": 10, "百": 100}
_UNIT, _TEEN, _TEN = (f"(?:{'|'.join(each.split())})" for each in (_UNITS, _TEENS, _TENS))
_BELOW_100 = rf"(?:{_TEN}(?:[ -]{_UNIT})?|{_TEEN}|{_UNIT})\b"
_WHOLE = rf"(?:{_UNIT} hundred(?: (?:and )?{_BELOW_100})?|{_BELOW_100}|\d+(?:\.\d+)?)"
_FRACTION = rf"point(?: (?:{_UNIT}\b|\d+))+"
_ENGLISH = rf"(?<![a-z\d])(?:{_WHOLE}(?: {_FRACTION}| and a half)?|{_FRACTION})"
_CHINESE = (
    r"(?:(?:[一二两三四五六七八九]百零?)?(?:[一二三四五六七八九]?十[一二三四五六七八九]?"
    r"|[零一二三四五六七八九]|两(?![肺侧上下]))|[一二两三四五六七八九]百)(?:点[零一二三四五六七八九]+)?"
)
NUMBER = rf"(?:{_ENGLISH}|{_CHINESE}|\d+(?:\.\d+)?)"
"""A regular expression for one number below 1,000 in words, or for any in digits."""
_TOKEN = re.compile(r"[a-z]+|[\d.]+|\w")


def in_digits(spoken: str) -> str:
    """Return a `NUMBER` in digits. Any other text comes back as it is."""
    if not re.fullmatch(NUMBER, spoken, re.IGNORECASE):
        return spoken
    words = spoken.lower().replace("and a half", "point five").replace("点", " point ")
    whole, _, fraction = (_TOKEN.findall(part) for part in words.partition("point"))
    decimals = "".join(str(_VALUES.get(token, token)) for token in fraction)
    return _whole_number(whole) + (f".{decimals}" if decimals else "")


def _whole_number(tokens: list[str]) -> str:
    if tokens and tokens[0][0].isdecimal():
        return tokens[0]
    total = pending = 0
    for token in tokens:
        if token in _MULTIPLIERS:
            total, pending = total + (pending or 1) * _MULTIPLIERS[token], 0
        else:
            pending += _VALUES.get(token, 0)
    return str(total + pending)
