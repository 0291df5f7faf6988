"""A site's own words, which the tokeniser is to keep whole."""

from pathlib import Path

from hrgr_core.text_files import read_text_file

WORD_FILE = "words.txt"
MAX_WORD_FILE_BYTES = 16 * 2**20


def read_site_words(workspace: Path) -> tuple[str, ...]:
    """The first word of each line, so a jieba dictionary will do; `#` starts a comment."""
    path = workspace / WORD_FILE
    if not path.exists():
        return ()
    text = read_text_file(path, most_bytes=MAX_WORD_FILE_BYTES)
    lines = (line.partition("#")[0].split() for line in text.splitlines())
    return tuple(dict.fromkeys(words[0] for words in lines if words))
