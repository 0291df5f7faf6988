"""Open questions: the findings that the model neither states nor rules out.

A question stands in the findings as a field, such as `[Pneumothorax?]`. It is open until the
reader answers it, so deleting the field does not make it go away.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from hrgr_core.drafts import Draft, Question, Region, Source
from hrgr_core.nlp import languages
from hrgr_core.nlp.headings import LABEL
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import Mention
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.editing import Edit, Sentence, removal, sentences_of
from hrgr_core.reports.provenance import DEFAULT_TEXT, Drafts, Origin, SourcedText

_CLOSING_MARKS = tuple(".;!?。；！？")


@dataclass(frozen=True)
class AskedQuestion:
    """A question, with the draft that asks it."""

    draft: Draft
    index: int
    redraft: int | None = None
    """The draft's key, as in `Origin.redraft`."""

    @property
    def question(self) -> Question:
        return self.draft.questions[self.index]

    @property
    def finding(self) -> str:
        return self.question.finding

    @property
    def region(self) -> Region | None:
        return next((each for each in self.draft.regions if each.finding == self.finding), None)

    def answer(self, *, is_present: bool) -> SourcedText:
        """Return the sentence that answers it."""
        index = len(self.draft.sentences) + 2 * self.index + (not is_present)
        return SourcedText.from_sentence(self.draft, index, self.redraft)


def draft_with_questions(draft: Draft) -> SourcedText:
    """Return the draft as the editor shows it, with each question in its place."""
    language, count = languages.language(draft.language), len(draft.sentences)
    parts = []
    for index in range(count + 1):
        here = (each for each in draft.questions if min(each.position, count) == index)
        parts += [_question_field(each.finding, language) for each in here]
        if index < count:
            parts.append(SourcedText.from_sentence(draft, index))
    return SourcedText.joined(parts, language)


def questions_of(drafts: Drafts) -> dict[str, AskedQuestion]:
    """Return the drafts' questions by finding. Of two on one finding, the later draft's counts."""
    return {
        question.finding: AskedQuestion(draft, index, key)
        for key, draft in drafts.items()
        for index, question in enumerate(draft.questions)
    }


def open_questions(
    asked: Mapping[str, AskedQuestion],
    report: SourcedText,
    ticks: Mapping[str, bool],
    language: Language,
) -> list[AskedQuestion]:
    """Return the unanswered questions: those in the text in its order, and then the others.

    A finding that is cleared in `ticks` was answered, or left out on purpose.
    """
    if not asked:
        return []
    sentences = sentences_of(report, language)
    in_text = dict.fromkeys(s.origin.question for s in sentences if s.origin.question)
    others = [
        each
        for finding, each in asked.items()
        if finding not in in_text and ticks.get(finding, True) and not _is_answered(each, sentences)
    ]
    return [*(asked[finding] for finding in in_text if finding in asked), *others]


def answered_question_edits(
    asked: Mapping[str, AskedQuestion], report: SourcedText, language: Language, *, is_typing: bool
) -> list[Edit]:
    """Return the edits that remove answered questions, and what is left of half-deleted ones.

    While the reader `is_typing`, a sentence counts only once it is finished: "mass" may be the
    start of "massive".
    """
    sentences = sentences_of(report, language)
    said = [each for each in sentences if not is_typing or is_finished(each, report.text)]
    edits = []
    for sentence in reversed(sentences):
        if (finding := sentence.origin.question) is None:
            continue
        if not (sentence.text.startswith("[") and sentence.text.endswith(("?]", "？]"))):
            edits.append(Edit(sentence.start, sentence.end, SourcedText()))
        elif finding in asked and _is_answered(asked[finding], said):
            edits.append(removal(report, sentence.start, sentence.end))
        else:
            continue
        report = edits[-1].applied_to(report)
    return edits


def questions_in(report: SourcedText) -> Sequence[str]:
    """Return the findings whose questions stand in the text, whole or in part."""
    return list(dict.fromkeys(s.origin.question for s in report.spans if s.origin.question))


def without_questions(report: SourcedText) -> str:
    """Return the text with spaces in place of its questions, so that no check reads one."""
    return "".join(" " * len(text) if origin.question else text for text, origin in report.pieces())


def _question_field(finding: str, language: Language) -> SourcedText:
    name = language.finding_name(finding)
    text = f"[{name}?]" if name.isascii() else f"[{name}？]"
    return SourcedText.from_pieces([(text, Origin(Source.DEFAULT, question=finding))])


def _is_answered(asked: AskedQuestion, sentences: Iterable[Sentence]) -> bool:
    """Return whether a sentence states the finding, or the reader has denied it."""
    for sentence in sentences:
        if sentence.carried:
            if sentence.carried.progress and _states_at_region(sentence, asked):
                return True
            continue  # What the prior denied says nothing of today's film.
        if asked.finding in sentence.parsed.stated:
            return True
        denials = (each for each in sentence.parsed.mentions if each.finding == asked.finding)
        if any(_rules_out(each, asked) for each in denials) and _is_the_readers(sentence, asked):
            return True
    return False


def _states_at_region(sentence: Sentence, asked: AskedQuestion) -> bool:
    """Return whether it states the finding, and not only on the side that was not asked about."""
    side = asked.region.side if asked.region and asked.finding != "device" else None
    wanted = {"left", "right"} if side == "bilateral" else {side} if side else set()
    return any(
        each.finding == asked.finding
        and each.status != Assertion.ABSENT
        and (wanted <= each.sides or "bilateral" in each.sides or not each.sides)
        for each in sentence.parsed.mentions
    )


def _is_the_readers(sentence: Sentence, asked: AskedQuestion) -> bool:
    """Return whether the reader wrote or chose it. The model cannot answer its own question."""
    origins = [span.origin for span in sentence.content.spans]
    if origins == [DEFAULT_TEXT]:
        return False
    return origins == [asked.answer(is_present=False).spans[0].origin] or any(
        origin.sentence is None or origin.alternative is not None for origin in origins
    )


def _rules_out(denial: Mention, asked: AskedQuestion) -> bool:
    """Return whether a denial covers the region. "The left lung is clear" may not."""
    sides = denial.sides & {"left", "right"}
    if len(sides) == 1 and not (asked.region and asked.region.side in sides):
        return False
    return not (denial.implied and denial.partial)


def is_finished(sentence: Sentence, text: str) -> bool:
    """Return whether it has a closing mark, or its line was ended. A heading's line always is."""
    is_ended = text.startswith("\n", sentence.end) and not LABEL.match(text, sentence.end + 1)
    return sentence.text.endswith(_CLOSING_MARKS) or is_ended
