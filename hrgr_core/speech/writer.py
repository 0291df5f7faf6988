"""Carries out dictated phrases on a report document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakSet

from rapidfuzz import fuzz, process

from hrgr_core.drafts import Source
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS
from hrgr_core.reports.changes import Aspect, Change
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit, article_edits, field_edit, insertion
from hrgr_core.reports.fields import (
    Field,
    as_doubtful,
    fields_in,
    numbered_choices,
    without_doubt_marks,
)
from hrgr_core.reports.macros import macro_sections, write_other_sections
from hrgr_core.reports.provenance import Origin, SourcedText
from hrgr_core.reports.report import Section
from hrgr_core.speech.anchors import Anchor
from hrgr_core.speech.numbers import NUMBER, in_digits
from hrgr_core.speech.phrases import Step, Verb, with_clauses_marked
from hrgr_core.speech.vocabulary import spoken_forms
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.translation import tr

_SENTENCE_ENDED = re.compile(r"(?:^|[.!?。！？；\n]|\?\]|？\])[\s\"”)）]*\Z")
_TAKES_NO_SPACE_AFTER = re.compile(rf"(?:^|[\s(/{HAN}，。、；：？（）-])⟧?\Z")
_TAKES_NO_SPACE_BEFORE = re.compile(rf"⟦?(?:\Z|[\s.,;:?)/%{HAN}，。、；：？（）-])")
_PAUSE_MARKS = ".,;:。，、；："
_LEAST_NAME_LIKENESS = 88


@dataclass(frozen=True)
class _Written:
    """What a phrase wrote in one place, and what was there before."""

    at: Anchor
    text: str
    replaced: SourcedText


class _RefusalError(Exception):
    """A step cannot be done, so the rest of its phrase, which counted on it, is not done either."""


class DictationWriter:
    """Writes each phrase as one step to undo, and remembers it for "scratch that"."""

    def __init__(self, document: ReportDocument) -> None:
        self._document = document
        self._anchors: WeakSet[Anchor] = WeakSet()
        self._phrases: list[list[_Written]] = []
        self._edited: set[Section] = set()
        """The sections that the phrase being written has changed."""
        document.observe(self._on_changed)

    def anchor(self, section: Section, start: int, end: int) -> Anchor:
        """Return a place that follows the report's edits for as long as somebody refers to it."""
        anchor = Anchor(section, start, end, self._document.text(section).text)
        self._anchors.add(anchor)
        return anchor

    def write(self, steps: Sequence[Step], cursor: Anchor) -> str:
        """Do a phrase's steps at the cursor, which moves on. Return why it stopped, if it did."""
        self._phrases.append([])
        self._edited.clear()
        try:
            for step in steps:
                self._do(step, cursor)
        except _RefusalError as refusal:
            return str(refusal)
        return ""

    def forget(self) -> None:
        """Leave nothing for "scratch that" to take back."""
        self._phrases.clear()

    def _on_changed(self, change: Change) -> None:
        if Aspect.REPORT in change.aspects:
            self.forget()
        for each in self._anchors:
            each.follow(change.edits.get(each.section, ()), self._document.text(each.section).text)

    def _do(self, step: Step, cursor: Anchor) -> None:
        match step.verb:
            case Verb.WRITE:
                self._write_words(step, cursor)
            case Verb.NEW_LINE | Verb.NEW_PARAGRAPH:
                self._break_line("\n" if step.verb is Verb.NEW_LINE else "\n\n", cursor)
            case Verb.NEXT_FIELD:
                self._go_to_next_field(cursor)
            case Verb.SCRATCH:
                self._scratch(cursor)
            case Verb.GO_TO:
                section = Section(step.text)
                self._require_editable(section)
                end = len(self._document.text(section).text)
                self._move(cursor, section, end, end)
            case Verb.MACRO:
                self._write_macro(step.text, cursor)

    def _write_words(self, step: Step, cursor: Anchor) -> None:
        report, language = self._document.text(cursor.section), self._document.language
        start, end, field = _clear_of_fields(report, cursor)
        if field and (value := _value_for(field, step.text, language.code)) is not None:
            self._apply(field_edit(report, field, value), cursor)
        else:
            self._apply(_fitted(step, report.text, start, end), cursor)

    def _break_line(self, breaks: str, cursor: Anchor) -> None:
        report = self._document.text(cursor.section)
        end = _clear_of_fields(report, cursor)[1]
        following = len(report.text) - len(report.text[end:].lstrip(" "))
        self._apply(Edit(end, following, SourcedText.typed(breaks)), cursor)

    def _go_to_next_field(self, cursor: Anchor) -> None:
        """Select the next field, in a later section if need be, and then from the top again."""
        order = list(Section)
        fields = [
            (order.index(section), field.start, field.end)
            for section in filter(self._document.can_edit, order)
            for field in fields_in(self._document.text(section).text)
            if not self._document.text(section).origin_at(field.start).question
        ]
        if not fields:
            raise _RefusalError(tr("There is no field to go to."))
        later = (each for each in fields if each[:2] >= (order.index(cursor.section), cursor.end))
        index, start, end = next(later, fields[0])
        self._move(cursor, order[index], start, end)

    def _scratch(self, cursor: Anchor) -> None:
        """Take back what this phrase has written so far, or else the last one that wrote."""
        last = next((phrase for phrase in reversed(self._phrases) if phrase), [])
        if not last:
            raise _RefusalError(tr("There is no dictated phrase to take back."))
        while last:
            written = last[-1]
            section, start, end = written.at.place
            if self._document.text(section).text[start:end] != written.text:
                raise _RefusalError(
                    tr("The last phrase has been edited, so it was not taken back.")
                )
            last.pop()
            restored = self._edit(section, Edit(start, end, written.replaced))
            # What it replaced is selected again, so that saying it anew replaces it anew.
            has_words = any(map(str.isalnum, written.replaced.text))
            self._move(cursor, section, restored.start if has_words else restored.end, restored.end)

    def _write_macro(self, name: str, cursor: Anchor) -> None:
        document, section = self._document, cursor.section
        if any(field.heard for field in fields_in(name)):
            raise _RefusalError(tr("The macro's name was not heard clearly. Say it again."))
        template = _template_named(name, document.library)
        if template is None:
            raise _RefusalError(tr("No macro is called “{}”.").format(name))
        self._require_editable(section)
        texts = {section: template.wording}
        if template.is_macro:
            texts = macro_sections(template.wording, section, document.language)
        if _may_be_misheard(template, document.library):
            texts = {each: with_clauses_marked(text) for each, text in texts.items()}
        wording = texts.pop(section, "")
        for other, text in texts.items():
            length = len(document.text(other).text)
            write_other_sections(document, {other: text})
            if added := document.text(other).text[length:]:
                at = self.anchor(other, length, length + len(added))
                self._phrases[-1].append(_Written(at, added, SourcedText()))
                self._edited.add(other)
        if wording:
            start, end, _ = _clear_of_fields(document.text(section), cursor)
            rest = Edit(start, end, SourcedText()).applied_to(document.text(section))
            new = SourcedText.from_pieces([(wording, Origin(Source.USER, template.id))])
            edit = Edit(start, end, insertion(rest, start, new, document.language).text)
            at = self._apply(edit, cursor)
            fields = fields_in(document.text(section).text)
            if first := next((f for f in fields if at.start <= f.start < at.end), None):
                self._move(cursor, section, first.start, first.end)

    def _apply(self, edit: Edit, cursor: Anchor) -> Anchor:
        """Make an edit that can be scratched, with "a" or "an" to fit, and move past it."""
        section = cursor.section
        report = self._document.text(section)
        after = edit.applied_to(report)
        if len(after.text) > max(MAX_SECTION_CHARACTERS, len(report.text)):
            raise _RefusalError(tr("This section is too long to take more text."))
        end = edit.start + len(edit.text.text)
        first_word = end - len(edit.text.text.lstrip(" "))
        for article in article_edits(after, first_word):
            if article.end <= edit.start:
                edit = Edit(article.start, edit.end, article.applied_to(after.part(0, end)))
                edit = Edit(edit.start, edit.end, edit.text.part(edit.start, end + 1))
        at = self._edit(section, edit)
        self._phrases[-1].append(_Written(at, edit.text.text, report.part(edit.start, edit.end)))
        is_spaced = at.start < at.end and edit.text.text.endswith(" ")
        self._move(cursor, section, at.end - is_spaced, at.end - is_spaced)
        return at

    def _edit(self, section: Section, edit: Edit) -> Anchor:
        """Edit the document, and return where the new text is once the layout has been tidied."""
        self._require_editable(section)
        expected = edit.applied_to(self._document.text(section)).text
        at = Anchor(section, edit.start, edit.start + len(edit.text.text), expected)
        change = self._document.edit(section, [edit], joins_last=section in self._edited)
        at.follow(change.edits[section][1:], self._document.text(section).text)
        self._anchors.add(at)
        self._edited.add(section)
        return at

    def _move(self, cursor: Anchor, section: Section, start: int, end: int) -> None:
        cursor.move_to(section, start, end, self._document.text(section).text)

    def _require_editable(self, section: Section) -> None:
        if not self._document.can_edit(section):
            raise _RefusalError(tr("That part of the report cannot be edited now."))


def _clear_of_fields(report: SourcedText, cursor: Anchor) -> tuple[int, int, Field | None]:
    """Return the range to replace, which cuts into no field, and the field if it is just that.

    Words go after an open question, since only its own keys or a whole statement may answer it.
    """
    start, end = cursor.start, cursor.end
    for field in fields_in(report.text):
        if field.start < end and start < field.end:
            is_within = field.start <= start and end <= field.end
            if is_within and report.origin_at(field.start).question:
                return field.end, field.end, None
            if is_within:
                return field.start, field.end, field
            start, end = min(start, field.start), max(end, field.end)
    return start, end, None


def _value_for(field: Field, words: str, language: str) -> str | None:
    """Return what spoken words put in a field, or None if they are no choice or measurement."""
    commands, plain = spoken_forms(language).commands, without_doubt_marks(words)
    marked = as_doubtful if plain != words else str
    said = plain.lower().strip(_PAUSE_MARKS + " ")
    if re.fullmatch(commands["leave_out"], said):
        return ""
    chosen = re.sub(f"^(?:{commands['choose']}),? ?", "", said)
    choices = {_key(choice): choice for choice in field.choices}
    if chosen != said:
        choices |= {str(number): choice for number, choice in numbered_choices(field).items()}
    if choice := choices.get(_key(chosen)):
        return marked(choice)
    if re.fullmatch(NUMBER, said) and not (field.choices or field.heard):
        return f"{marked(in_digits(said))} {field.unit}".rstrip()
    return None


def _key(name: str) -> str:
    """Return a name without what speech does not settle: case, spaces, hyphens, numerals."""
    digits = re.sub(NUMBER, lambda number: in_digits(number[0]), name.lower())
    return re.sub(r"[\W_]|(?<=[左右双])侧|\bsided?$", "", digits)


def _template_named(name: str, library: TemplateLibrary) -> Template | None:
    """Return the one template that has this name, or a name spelt nearly like it."""
    named = [each for each in library.in_use if each.shortcut]
    names, said = [_key(each.shortcut) for each in named], _key(name)
    if names.count(said) == 1:
        return named[names.index(said)]
    # "No left effusion" and "right effusion" are near "left effusion", and must not stand for it.
    critical = "|".join([*spoken_forms(library.language.code).critical.values(), r"\d+"])
    near = [
        named[index]
        for _, _, index in process.extract(
            said, names, scorer=fuzz.ratio, score_cutoff=_LEAST_NAME_LIKENESS
        )
        if re.findall(critical, named[index].shortcut.lower()) == re.findall(critical, name.lower())
    ]
    return near[0] if len(near) == 1 else None


def _may_be_misheard(template: Template, library: TemplateLibrary) -> bool:
    """Return whether a side or a negation that cannot be trusted has chosen this template."""
    forms = spoken_forms(library.language.code)
    critical = re.compile("|".join(forms.critical.values()))
    rest = critical.sub("", _key(template.shortcut))
    return not forms.trusts_confidence and any(
        critical.search(each.shortcut) and critical.sub("", _key(each.shortcut)) == rest
        for each in library.in_use
    )


def _fitted(step: Step, text: str, start: int, end: int) -> Edit:
    """Return the edit that writes words with the spaces, capital and full stop that fit there."""
    words, parts = step.text, headed_parts(text)

    def follows_sentence(position: int) -> bool:
        before = text[:position]
        is_after_heading = any(len(before.rstrip()) <= p.body_start <= position + 1 for p in parts)
        return is_after_heading or bool(_SENTENCE_ENDED.search(before))

    if words[0] in _PAUSE_MARKS:  # It takes the place of a mark that Whisper guessed.
        start = len(text[:start].rstrip(" "))
        start -= start > 0 and text[start - 1] in ".,。，"
    elif follows_sentence(start):
        words = re.sub(r"^⟦?[a-z](?![A-Z])", lambda first: first[0].upper(), words)
    following = text[end:].lstrip(" ")[:1]
    if following and following in _PAUSE_MARKS:
        end += words[-1] in _PAUSE_MARKS and text[end] == following
    elif following in ("", "\n") or follows_sentence(end):
        words += step.stop
    if not (_TAKES_NO_SPACE_AFTER.search(text[:start]) or _TAKES_NO_SPACE_BEFORE.match(words)):
        words = f" {words}"
    if any(part.start == end for part in parts):
        words += "\n"
    elif not (_TAKES_NO_SPACE_AFTER.search(words) or _TAKES_NO_SPACE_BEFORE.match(text[end:])):
        words += " "
    return Edit(start, end, SourcedText.typed(words))
