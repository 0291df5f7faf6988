"""Chinese words, by jieba with a radiology dictionary."""

import logging
import re
import warnings
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import platformdirs

from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.lexicon import LEXICONS

# High enough to beat everyday words that overlap a term.
_FREQUENCY = 20_000
# A run of characters, a number, a Latin term such as "T11" or "_2DS_", or any other one sign.
_PIECE = re.compile(
    rf"(?P<han>[{HAN}]+)|\d+(?:[.．]\d+)?|[^\W\d{HAN}](?:[^\W{HAN}]|-(?=[^\W{HAN}]))*|\S"
)


def segment(text: str) -> list[str]:
    """Joined again, they are the text without its spaces."""
    return [
        word
        for piece in _PIECE.finditer(text)
        for word in (_words(piece[0]) if piece["han"] else [piece[0]])
    ]


@lru_cache(maxsize=50_000)
def _words(characters: str) -> tuple[str, ...]:
    # Guessing at unknown words would cut one phrase differently from report to report.
    return tuple(_tokenizer().cut(characters, HMM=False))


@cache
def _tokenizer() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It is older than today's Python and setuptools.
        import jieba

    jieba.setLogLevel(logging.CRITICAL)
    tokenizer = jieba.Tokenizer()
    # Its default is the shared temporary folder, where anyone could plant a cache for it to load.
    folder = platformdirs.user_cache_path("hrgr", appauthor=False) / f"jieba-{jieba.__version__}"
    with suppress(OSError):  # Without a cache it is only slower.
        folder.mkdir(parents=True, exist_ok=True)
    tokenizer.tmp_dir = str(folder)
    for line in (LEXICONS / "zh-words.txt").read_text(encoding="utf-8").splitlines():
        for word in line.partition("#")[0].split():
            tokenizer.add_word(word, _FREQUENCY)
    return tokenizer
