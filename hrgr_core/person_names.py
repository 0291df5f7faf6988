"""Comparing people's names, which each system writes in its own order, case and script."""

import re
import unicodedata

from hrgr_core.nlp.chinese.script import HAN

_TITLE = re.compile("mrs?|ms|miss|mx|dr|prof|jr|sr|iii?|md|phd|mbbs|mbchb|frcr|franzcr|frcpc|facr")
_HAN_RUN = re.compile(f"[{HAN}]+")
_LATIN_WORD = re.compile("[a-z]+")
_OTHER_WORD = re.compile(rf"[^\W\d_a-z{HAN}]+")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def names_agree(one: str, other: str) -> bool | None:
    """Return whether two names can be one person's, or None if they have no script in common.

    Order, case, accents, titles and middle names make no difference, and an initial stands for its
    name. A Chinese name cannot be compared with its pinyin.
    """
    ours, theirs = ("".join(_HAN_RUN.findall(_plain(name))) for name in (one, other))
    if ours and theirs:
        return ours == theirs
    for script in (_LATIN_WORD, _OTHER_WORD):
        pairs = [
            (
                _words(one.casefold().translate(a), script),
                _words(other.casefold().translate(b), script),
            )
            for a in (_UNACCENTED, _SPELT_OUT)
            for b in (_UNACCENTED, _SPELT_OUT)
        ]
        if all(pairs[0]):
            return any(_words_agree(*sorted(pair, key=len)) for pair in pairs)
    return None


def name_key(name: str) -> tuple[str, ...]:
    """Return a value that is equal for "Dr Ann Lee" and "LEE, ANN, M.D.", but not for "A. Lee"."""
    words = sorted(_words(name, _LATIN_WORD) + _words(name, _OTHER_WORD))
    whole = [word for word in words if len(word) > 1]
    # A middle initial comes and goes. Beside a surname alone, the initial is all that tells.
    return "".join(_HAN_RUN.findall(_plain(name))), *(whole if len(whole) > 1 else words)


def _plain(name: str) -> str:
    decomposed = unicodedata.normalize("NFKD", name.casefold().translate(_UNACCENTED))
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def _words(name: str, script: re.Pattern[str]) -> list[str]:
    closed_up = re.sub(r"['’]|(?<=\bm)\.(?=d\b)|(?<=\bph)\.(?=d\b)", "", _plain(name))
    return [word for word in script.findall(closed_up) if not _TITLE.fullmatch(word)]


def _words_agree(fewer: list[str], more: list[str]) -> bool:
    # "Wang, XiaoDong" is "XIAO DONG WANG".
    if any("".join(more[at:] + more[:at]) == "".join(fewer) for at in range(len(more))):
        return True
    left = list(more)
    unmatched = [word for word in fewer if not (word in left and left.pop(left.index(word)))]
    if not any(len(word) > 1 for word in set(fewer) & set(more)):
        return False
    for word in unmatched:
        initials = (each for each in left if each[0] == word[0] and 1 in (len(each), len(word)))
        if (found := next(initials, None)) is None:
            return False
        left.remove(found)
    return True
