"""A report against the draft that it was begun from, word by word."""

import re
from difflib import SequenceMatcher
from enum import Enum, auto

# Ideographs are written without spaces, so each is compared by itself. A field is one word.
_TOKEN = re.compile(r"\s*(?:\[[^\[\]\n]*\]|[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+|\S)")


class Change(Enum):
    SAME = auto()
    REMOVED = auto()
    ADDED = auto()


def changes(offered: str, written: str) -> list[tuple[Change, str]]:
    old, new = _TOKEN.findall(offered), _TOKEN.findall(written)
    matcher = SequenceMatcher(None, [t.strip() for t in old], [t.strip() for t in new], False)
    runs = []
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            runs.append((Change.REMOVED, "".join(old[old_start:old_end])))
        runs.append(
            (Change.SAME if kind == "equal" else Change.ADDED, "".join(new[new_start:new_end]))
        )
    return [run for run in runs if run[1]]
