"""Text in another language than the report's."""

import re
from collections.abc import Iterator, Sequence

from hrgr_core.names import findings_in_words
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import other_languages_in
from hrgr_core.reports.problems import Problem, ProblemKind, Sentence
from hrgr_core.translation import tr

_CHANGE_OF_SCRIPT = re.compile(r"(?<=[A-Za-z])(?=[^\x00-\u024f])|(?<=[^\x00-\u024f])(?=[A-Za-z])")


def other_language(sentences: Sequence[Sentence], language: Language) -> Iterator[Problem]:
    """The first foreign sentence, and each that names a finding in a foreign word."""
    if foreign := next((s for s in sentences if s.language.code != language.code), None):
        message = tr("This sentence is in {0}, but the report's language is {1}.")
        names = tr(foreign.language.name), tr(language.name)
        yield foreign.problem(ProblemKind.OTHER_LANGUAGE, message.format(*names))
    for sentence in sentences:
        if unread := _unread_findings(sentence):
            message = tr("This sentence mixes languages, so the checks could not read: {}.")
            message = message.format(findings_in_words(unread))
            yield sentence.problem(ProblemKind.OTHER_LANGUAGE, message, unread[0])


def _unread_findings(sentence: Sentence) -> list[str]:
    spaced = _CHANGE_OF_SCRIPT.sub(" ", sentence.text)
    others = other_languages_in(sentence.text, sentence.language)
    named = {mention.finding for other in others for mention in other.read(spaced).mentions}
    named -= {mention.finding for mention in sentence.reading.mentions}
    return sorted(named, key=FINDINGS.index)
