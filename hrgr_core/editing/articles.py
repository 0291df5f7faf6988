"""Keeping "a" and "an" right in front of a field that has just been filled."""

import re

from hrgr_core.editing.sentences import Edit
from hrgr_core.provenance import SourcedText

# A capital only where a sentence starts: "hepatitis A" has no article.
_ARTICLE_LAST = re.compile(r"(?:(?<!\S)(an?)|(?:^|[.!?] +)(An?)) \Z", re.MULTILINE)
_VOWEL_SOUND = re.compile(r"[aeio]|u(?!ni)|8|1[18](?!\d)", re.IGNORECASE)


def article_edits(report: SourcedText, position: int) -> list[Edit]:
    """What makes the article before `position` fit the word that starts there, if anything."""
    match = _ARTICLE_LAST.search(report.text, 0, position)
    if match is None or not report.text[position : position + 1].isalnum():
        return []
    article = match[1] or match[2]
    fitting = article[0] + ("n" if _VOWEL_SOUND.match(report.text, position) else "")
    if fitting == article:
        return []
    start, end = position - 1 - len(article), position - 1
    origin = report.part(start, end).spans[0].origin
    return [Edit(start, end, SourcedText.from_pieces([(fitting, origin)]))]


def with_article(report: SourcedText, edit: Edit) -> list[Edit]:
    """The edit, and then whatever it calls for in front of it."""
    return [edit, *article_edits(edit.applied_to(report), edit.start)]
