"""Cutting text into the terms that are searched for.

It is done here rather than by a database, whose own tokenisers take a run of Chinese for one word
and drop punctuation.
"""

import re

from hrgr_db.studies import fold

_UNSPACED_SCRIPTS = "\u1100-\u11ff\u2e80-\ud7ff\U00020000-\U0003ffff"
_TERM = re.compile(rf"[^\W_{_UNSPACED_SCRIPTS}]+|\S")
# In full width, which `fold` never leaves, a symbol is a term to the index and not its syntax.
_WIDE_SYMBOLS = {code: code + 0xFEE0 for code in range(0x21, 0x7F) if not chr(code).isalnum()}
# `fold` leaves capitals where it spells out a sign, such as ℃. SQLite ignores their case.
_LOWER_CASE = {code: code + 0x20 for code in range(ord("A"), ord("Z") + 1)}
_SPELLING = _WIDE_SYMBOLS | _LOWER_CASE
_PHRASE_OR_WORD = re.compile(r'["“]([^"“”]+)["”]|([^\s,^]+)')
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def words_in(search: str) -> list[str]:
    """Each word or quoted phrase once, folded."""
    parts = _PHRASE_OR_WORD.findall(_CONTROL.sub(" ", fold(search)))
    return list(dict.fromkeys(filter(None, (phrase.strip() or word for phrase, word in parts))))


def terms_in(*texts: str) -> str:
    """A term is a word, a symbol, or one character of a script that is written without spaces."""
    folded = _CONTROL.sub(" ", fold(" ¶ ".join(texts)))
    return " ".join(_TERM.findall(folded)).translate(_SPELLING)
