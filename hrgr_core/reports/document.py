"""The report that is being written, without any widget.

A `ReportDocument` holds the sections, the drafts that they refer to, the ticks and one `State`.
Everything that a radiologist does to a report is one of its operations. Each operation returns a
`Change` that says what it did, and passes the same change to the document's observers. An
operation that the state forbids changes nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from hrgr_core.drafts import Draft
from hrgr_core.nlp import languages
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of_report
from hrgr_core.reports.arranging import arranged_draft, tidying_edits
from hrgr_core.reports.changes import Aspect, Change, State
from hrgr_core.reports.editing import (
    Edit,
    Sentence,
    edited,
    insertion,
    sentences_of,
    shifted,
    stated_in,
)
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.inputs import Inputs, TextInput
from hrgr_core.reports.layouts import PROSE, Layout
from hrgr_core.reports.placement import may_follow, place_sentence
from hrgr_core.reports.problems import Place, Problem
from hrgr_core.reports.provenance import Drafts, SourcedText
from hrgr_core.reports.questions import (
    AskedQuestion,
    answered_question_edits,
    draft_with_questions,
    open_questions,
    questions_in,
    questions_of,
)
from hrgr_core.reports.redrafting import (
    TickEditor,
    Ticks,
    appended_draft_edits,
    normal_report_edits,
    sentences_to_add,
    unmet_ticks,
)
from hrgr_core.reports.report import (
    Communication,
    NormalReport,
    Report,
    Section,
    StoredDraft,
    SuggestedImpression,
)
from hrgr_core.reports.signing import (
    StudyContext,
    addendum_problems,
    find_suggestion,
    question_problems,
    report_problems,
    require_text,
    suggestion_from,
)
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr


class ReportDocument:
    """One report at a time. Read its attributes freely, but change it only by its operations."""

    def __init__(self, library_in: Callable[[Language], TemplateLibrary]) -> None:
        """`library_in` returns the current templates of a language."""
        self.state = State.EMPTY
        self.draft: StoredDraft | None = None
        """The draft that the findings were begun from."""
        self.offer: StoredDraft | None = None
        """The model's draft of the study's present images. Its questions count even if unused."""
        self.redrafts: dict[int, Draft] = {}
        self.ticks: dict[str, bool] = {}
        """Each finding's last tick, even one that was undone, since it can be redone."""
        self.pending_ticks: Ticks | None = None
        """The ticks that wait for a redraft, and are not yet in the text."""
        self.layout_in: Callable[[Language], Layout] = lambda _: PROSE
        """Returns this study's layout for a language."""
        self.is_edited = False
        """Whether anything has needed saving since the report was loaded."""
        self.default_language = self.language = languages.language("en")
        """`language` is that of the text, or the default while the text does not yet show one."""
        self.inputs = Inputs()
        self._library_in = library_in
        self._texts = dict.fromkeys(Section, SourcedText())
        self._drafted = SourcedText()
        """The findings as `draft` first gave them."""
        self._touched: set[Section] = set()
        self._suggestion: SuggestedImpression | None = None
        self._told: Communication | None = None
        self._observers: list[Callable[[Change], object]] = []

    def observe(self, observer: Callable[[Change], object]) -> None:
        """Pass every change to `observer`, after the observers that were added before it."""
        self._observers.append(observer)

    def add_input(self, source: TextInput, section: Section | None = None) -> None:
        """Collect the source's pending text before the report is rewritten, saved or locked."""
        self.inputs.add(source, section)

    # Queries

    @property
    def findings(self) -> SourcedText:
        return self._texts[Section.FINDINGS]

    @property
    def library(self) -> TemplateLibrary:
        """Return the templates in the report's language."""
        return self._library_in(self.language)

    @property
    def layout(self) -> Layout:
        return self.layout_in(self.language)

    @property
    def drafts(self) -> Drafts:
        """Return the drafts that the findings can refer to."""
        first: Drafts = {None: self.draft.draft} if self.draft else {}
        return {**first, **dict(self.redrafts.items())}

    @property
    def latest_draft(self) -> Draft | None:
        """Return the model's latest draft of the study, unless it declined to write one."""
        stored = self.offer or self.draft
        return stored.draft if stored and not stored.draft.declined else None

    @property
    def questions(self) -> dict[str, AskedQuestion]:
        """Return every question that the model has asked about this study, by finding."""
        drafts: dict[int | None, Draft] = {None: self.draft.draft} if self.draft else {}
        if self.offer and not (self.draft and self.draft.id == self.offer.id):
            drafts[self.offer.id] = self.offer.draft
        return questions_of(drafts)

    def text(self, section: Section) -> SourcedText:
        return self._texts[section]

    def sentences(self) -> tuple[Sentence, ...]:
        """Return the sentences of the findings."""
        return sentences_of(self.findings, self.language)

    def open_questions(self) -> list[AskedQuestion]:
        return open_questions(self.questions, self.findings, self.ticks, self.language)

    def can_edit(self, section: Section = Section.FINDINGS) -> bool:
        return self.state is (State.SIGNED if section is Section.ADDENDUM else State.EDITABLE)

    def is_untouched(self, section: Section) -> bool:
        """Return whether nobody has edited a section, or begun to, since it was last filled."""
        return not (section in self._touched or self.inputs.has_text_for(section))

    def has_untouched_findings(self) -> bool:
        """Return whether a new draft could replace the findings and cost nobody any text."""
        return self.findings == self._drafted and self.is_untouched(Section.FINDINGS)

    def report(self) -> Report:
        """Return the report as it is to be saved."""
        stated = stated_in(self.findings, self.language)
        return Report(
            indication=self._texts[Section.INDICATION].text,
            technique=self._texts[Section.TECHNIQUE].text,
            comparison=self._texts[Section.COMPARISON].text,
            findings=self.findings,
            impression=self._texts[Section.IMPRESSION].text,
            draft_id=self.draft.id if self.draft else None,
            told=self._told,
            ticks={name: is_on for name, is_on in self.ticks.items() if is_on == (name in stated)},
            suggestion=self._suggestion,
        )

    # Loading and locking

    def load(
        self,
        report: Report,
        draft: StoredDraft | None = None,
        redrafts: Mapping[int, Draft] | None = None,
        *,
        offer: StoredDraft | None = None,
        state: State = State.EDITABLE,
    ) -> Change:
        """Replace everything with a stored report. Nothing that was meant for the last is kept."""
        self.inputs.commit()
        self.state, self.draft, self.offer = state, draft, offer
        self.redrafts, self.ticks = dict(redrafts or {}), dict(report.ticks)
        self._told, self._suggestion = report.told, report.suggestion
        self.pending_ticks, self.is_edited, self._drafted = None, False, self._arranged(draft)
        texts = {each: SourcedText.typed(report.sections.get(each, "")) for each in Section}
        return self._fill(texts | {Section.FINDINGS: report.findings}, Aspect.REPORT)

    def load_addendum(self, text: str) -> Change:
        """Replace the addendum that is being written, as when another reader takes the window."""
        self.inputs.commit(Section.ADDENDUM)
        return self._fill({Section.ADDENDUM: SourcedText.typed(text)})

    def set_state(self, state: State) -> Change:
        """Enter another state. Text that is on its way gets in before the report is locked."""
        if state is self.state:
            return Change()
        self.settle()
        self.state = state
        return self._announce(Change(aspects=Aspect.STATE))

    def set_default_language(self, language: Language) -> Change:
        self.default_language = language
        return self._announce(Change())

    def set_layouts(self, layout_in: Callable[[Language], Layout]) -> Change:
        """Follow other layouts. A draft that nobody has touched is laid out anew."""
        before, self.layout_in = self.layout, layout_in
        return self.apply_draft(self.draft) if self.draft and self.layout != before else Change()

    def settle(self) -> None:
        """Bring in all that is on its way, because the text is about to be used as it stands."""
        self.inputs.commit()
        if self.pending_ticks:
            self.tick(Ticks())
        self.remove_answered_questions(is_typing=False)

    # Writing

    def record_typing(self, section: Section, text: SourcedText) -> Change:
        """Take a section's text as an editor has it after a key, a paste, an undo or a redo."""
        return self._apply({section: [Edit(0, len(self._texts[section].text), text)]})

    def edit(self, section: Section, edits: Sequence[Edit], *, joins_last: bool = False) -> Change:
        """Apply edits to a section as one step to undo, or as part of the last step."""
        self.inputs.commit(section)
        return self._edit({section: edits}, Change(joins_last=joins_last))

    def insert_sentence(self, text: str, after: Sentence | None = None) -> Change:
        """Add the radiologist's own sentence to the findings, after another or in its place."""
        if not text:
            return Change()
        self.inputs.commit(Section.FINDINGS)
        new = SourcedText.typed(text)
        if after and may_follow(text, after, self.library, self.layout):
            edits = [insertion(self.findings, after.end, new, self.language)]
        else:
            edits = place_sentence(self.findings, new, self.library, self.layout)
        end = edits[-1].start + len(edits[-1].text.text.rstrip())
        place = Place(Section.FINDINGS, end, end)
        return self._edit({Section.FINDINGS: edits}, Change(selection=place))

    def prefill(self, section: Section, text: str) -> Change:
        """Fill in a routine section for the radiologist, but never over anything they typed."""
        is_free = self.can_edit(section) and self.is_untouched(section)
        if not is_free or self._texts[section].text == text:
            return Change()
        return self._fill({section: SourcedText.typed(text)}, needs_saving=self.is_edited)

    # Drafts

    def add_redrafts(self, redrafts: Mapping[int, Draft]) -> None:
        """Know more of this study's drafts, to which undoing may make the text refer again."""
        self.redrafts |= redrafts

    def set_offer(self, offer: StoredDraft | None) -> Change:
        """Note the model's draft of the study's present images, without using its text."""
        before, self.offer = self.offer, offer
        return self._announce(Change(aspects=Aspect.DRAFT)) if offer is not before else Change()

    def apply_draft(self, draft: StoredDraft | None) -> Change:
        """Begin the findings from a draft, or from nothing, unless someone has touched them."""
        if not (self.can_edit() and self.has_untouched_findings()):
            return Change()
        self.draft, self._drafted = draft, self._arranged(draft)
        return self._fill({Section.FINDINGS: self._drafted}, Aspect.DRAFT)

    def append_draft(self, draft: StoredDraft) -> Change:
        """Add below the radiologist's findings whatever a draft says beyond them."""
        if not self.can_edit():
            return Change()
        self.settle()
        offered = sentences_of(draft_with_questions(draft.draft), self.language)
        added = sentences_to_add(self.sentences(), offered, self._unanswered())
        if not added:
            return Change(remarks=[tr("The draft has nothing to add to your text.")])
        self.draft, undeniable = draft, draft.draft.undeniable
        edits = appended_draft_edits(self.findings, added, self.library, self.layout, undeniable)
        return self._edit({Section.FINDINGS: edits}, Change(aspects=Aspect.DRAFT))

    # Ticks and questions

    def tick(self, ticks: Ticks, *, uses_answers: bool = True) -> Change:
        """Write these ticks and any pending ones into the findings, in the library's words.

        With `uses_answers`, a finding that the model asked about gets the model's own sentence.
        """
        return self._write_ticks((self.pending_ticks or Ticks()) | ticks, None, uses_answers)

    def add_finding(self, finding: str, sentence: SourcedText) -> Change:
        """Tick a finding in these words. What a denial that gives way also said is kept."""
        editor = self._tick_editor(Ticks({finding: True}))
        editor.add(finding, sentence)
        self.ticks[finding] = True
        return self._edit({Section.FINDINGS: editor.edits(keeps_normals=True)}, _TICKED)

    def hold_ticks(self, ticks: Ticks) -> Change:
        """Add to `pending_ticks`, which wait for `apply_redraft` or else for `settle`."""
        if not self.can_edit():
            return Change()
        self.pending_ticks = (self.pending_ticks or Ticks()) | ticks
        return self._announce(Change(aspects=Aspect.TICKS))

    def findings_to_redraft(self) -> frozenset[str]:
        """Return the findings that the report is to state once the pending ticks are written."""
        return self._tick_editor(self.pending_ticks or Ticks()).wanted

    def apply_redraft(self, ticks: Ticks, redraft: StoredDraft | None) -> Change:
        """Write the pending ticks in a redraft's words. One for any other ticks is dropped."""
        return self._write_ticks(ticks, redraft) if ticks is self.pending_ticks else Change()

    def answer(self, finding: str, is_present: bool | None) -> Change:
        """Answer an open question. None leaves the finding out of the report."""
        self.settle()
        if not self.can_edit() or finding not in self._unanswered():
            return Change()
        asked, ticks = self.questions[finding], Ticks({finding: bool(is_present)})
        editor = self._tick_editor(ticks)
        if is_present is not None:
            editor.answer(finding, self._answer_text(asked, is_present=is_present))
        self.ticks |= ticks.findings
        change = self._edit({Section.FINDINGS: editor.edits()}, _TICKED)
        origin = asked.answer(is_present=True).spans[0].origin
        own = (
            f for f in fields_in(self.findings.text) if self.findings.origin_at(f.start) == origin
        )
        if is_present and (first := next(own, None)):
            return replace(change, selection=Place(Section.FINDINGS, first.start, first.end))
        return change

    def remove_answered_questions(self, *, is_typing: bool) -> Change:
        """Take out the questions that typed text answers, and the default text that it overrules.

        That is part of the last undo step.
        """
        if self.is_untouched(Section.FINDINGS):
            return Change()
        edits = answered_question_edits(
            self.questions, self.findings, self.language, is_typing=is_typing
        )
        return self._edit({Section.FINDINGS: edits}, Change(joins_last=True), is_typing=is_typing)

    # Whole sections

    def use_normal(self, normal: NormalReport) -> Change:
        """Put the radiologist's normal report in place of the draft, around their own findings."""
        if (refusal := self._refuse_while_asking()) is not None:
            return refusal
        edits, kept = normal_report_edits(
            self.findings, normal.findings, self.drafts, self.library, self.ticks, self.layout
        )
        if any(each.text not in normal.findings and not each.parsed.is_normal for each in kept):
            remark = tr("Your findings were kept, so the normal impression was not used.")
            return self._edit({Section.FINDINGS: edits}, Change(remarks=[remark]))
        if normal.impression:
            return self._write_impression(normal.impression, edits)
        return self._edit({Section.FINDINGS: edits})

    def make_impression(self) -> Change:
        """Write an impression from the findings, once their questions and fields are dealt with."""
        if (refusal := self._refuse_while_asking()) is not None:
            return refusal
        if fields := fields_in(self.findings.text):
            place = Place(Section.FINDINGS, fields[0].start, fields[0].end)
            return Change(selection=place, remarks=[tr("Fill in the findings' fields first.")])
        if impression := suggest_impression(self.findings.text, self.language):
            return self._write_impression(impression)
        return Change(remarks=[tr("There are no findings to draw an impression from.")])

    def sign(self, study: StudyContext, acknowledged: Sequence[Problem] = ()) -> Change:
        """Check the report, or a signed report's addendum, and lock it to be stored as signed.

        It is locked only if the checks find nothing, or find exactly the `acknowledged` problems
        and none of those blocks signing. The change lists the problems either way. The checks
        use the model's draft even if it was never shown.
        """
        if self.state not in (State.EDITABLE, State.SIGNED):
            return Change()
        self.settle()
        if problems := self.inputs.signing_problems():
            return Change(problems=problems)
        report, language, draft = self.report(), self.language, self.latest_draft
        likely = [f for f in draft.likely if f not in draft.not_assessed] if draft else []
        if self.state is State.SIGNED:
            addendum = self._texts[Section.ADDENDUM].text
            problems = addendum_problems(addendum, report, language, study, likely=likely)
        else:
            require_text(report)
            asked = self._unanswered()
            problems = report_problems(report, language, study, unanswered=asked, likely=likely)
        if problems and (problems != list(acknowledged) or any(p.blocks for p in problems)):
            return Change(problems=problems)
        self.state = State.SIGNING
        return self._announce(Change(aspects=Aspect.STATE, problems=problems))

    def _unanswered(self) -> list[str]:
        return [each.finding for each in self.open_questions()]

    def _refuse_while_asking(self) -> Change | None:
        """Return a refusal if the report is locked, or if writing would bury an open question."""
        self.settle()
        if not self.can_edit():
            return Change()
        if unanswered := self._unanswered():
            return Change(problems=[*question_problems(self.findings, self.language, unanswered)])
        return None

    def _tick_editor(self, ticks: Ticks) -> TickEditor:
        return TickEditor(self.findings, self.drafts, self.library, ticks, self.layout)

    def _arranged(self, stored: StoredDraft | None) -> SourcedText:
        if stored is None:
            return SourcedText()
        language = languages.language(stored.draft.language)
        return arranged_draft(stored.draft, self._library_in(language), self.layout_in(language))

    def _answer_text(self, asked: AskedQuestion, *, is_present: bool) -> SourcedText:
        """Return a question's answer, and keep its draft among those that the text refers to."""
        if asked.redraft is not None:
            self.redrafts[asked.redraft] = asked.draft
        return asked.answer(is_present=is_present)

    def _write_ticks(
        self, ticks: Ticks, redraft: StoredDraft | None, uses_answers: bool = True
    ) -> Change:
        """Write ticks into the text as it is now, which may have been edited since the tick."""
        if not self.can_edit():
            return Change()
        self.pending_ticks = None
        self.inputs.commit(Section.FINDINGS)
        if redraft and redraft.draft.language != self.language.code:
            redraft = None
        if redraft:
            self.redrafts[redraft.id] = redraft.draft
        editor = self._tick_editor(ticks)
        for finding, asked in self.questions.items():
            if uses_answers and ticks.findings.get(finding):
                editor.answer(finding, self._answer_text(asked, is_present=True))
        edits = editor.edits(redraft.draft, redraft.id) if redraft else editor.edits()
        self.ticks |= ticks.findings
        remarks = unmet_ticks(ticks, sentences_of(edited(self.findings, edits), self.language))
        place = Place(Section.FINDINGS, edits[-1].start, edits[-1].start) if edits else None
        change = replace(_TICKED, selection=place, remarks=remarks)
        return self._edit({Section.FINDINGS: edits}, change)

    def _write_impression(self, new: str, findings_edits: Sequence[Edit] = ()) -> Change:
        """Write an impression in place of the last suggested one, or else above what is there."""
        written = self._texts[Section.IMPRESSION].text
        findings, last = edited(self.findings, findings_edits), self._suggestion
        self._suggestion = suggestion_from(findings, new, self.language)
        if place := find_suggestion(written, last):
            edits = [Edit(*place, SourcedText.typed(new))]
        elif place := find_suggestion(written, self._suggestion):
            edits = []
        else:
            edits = [Edit(0, 0, SourcedText.typed(f"{new}\n" if written.strip() else new))]
        end = (place[0] if place else 0) + len(new)
        change = Change(needs_saving=True, selection=Place(Section.IMPRESSION, end, end))
        return self._edit({Section.FINDINGS: findings_edits, Section.IMPRESSION: edits}, change)

    def _edit(
        self,
        edits: Mapping[Section, Sequence[Edit]],
        rest: Change | None = None,
        *,
        is_typing: bool = False,
    ) -> Change:
        """Apply an operation's edits, and those that the layout then calls for."""
        if Section.FINDINGS not in edits:
            return self._apply(edits, rest)
        own, draft = edits[Section.FINDINGS], self.latest_draft
        after = edited(self.findings, own)
        asked = [
            q.finding for q in open_questions(self.questions, after, self.ticks, self.language)
        ]
        doubted = [
            f for f in (draft.undeniable if draft else ["device"]) if self.ticks.get(f, True)
        ]
        # A question that was left out is cleared too, but was never ruled out.
        undeniable = [*doubted, *self.questions]
        more = tidying_edits(
            self.findings, after, self.library, self.layout, asked, undeniable, is_typing=is_typing
        )
        if rest is not None and (at := rest.selection) and at.section == Section.FINDINGS:
            place = Place(at.section, shifted(at.start, more), shifted(at.end, more))
            rest = replace(rest, selection=place)
        return self._apply({**edits, Section.FINDINGS: [*own, *more]}, rest)

    def _apply(self, edits: Mapping[Section, Sequence[Edit]], rest: Change | None = None) -> Change:
        """Apply edits if the state allows them. `rest` says what else the operation did."""
        if not all(map(self.can_edit, edits)):
            return Change()
        change = Change() if rest is None else rest
        edits = {section: each for section, each in edits.items() if each}
        for section, each in edits.items():
            self._texts[section] = edited(self._texts[section], each).with_plain_line_breaks()
            self._touched.add(section)
        for finding in questions_in(self.findings):
            if self.ticks.get(finding) is False:  # The question is back, so its answer was undone.
                del self.ticks[finding]
        needs_saving = change.needs_saving or bool(edits.keys() - {Section.ADDENDUM})
        return self._announce(replace(change, edits=edits, needs_saving=needs_saving))

    def _fill(
        self,
        texts: Mapping[Section, SourcedText],
        aspects: Aspect = Aspect.NOTHING,
        *,
        needs_saving: bool = False,
    ) -> Change:
        self._texts |= {section: text.with_plain_line_breaks() for section, text in texts.items()}
        self._touched -= texts.keys()
        return self._announce(
            Change(filled=tuple(texts), aspects=aspects, needs_saving=needs_saving)
        )

    def _announce(self, change: Change) -> Change:
        """Update what follows from the text, and tell the observers if anything has changed."""
        self.is_edited |= change.needs_saving
        shown = language_of_report(self.findings.text, self._texts[Section.IMPRESSION].text)
        before, self.language = self.language, shown or self.default_language
        if self.language is not before:
            change = replace(change, aspects=change.aspects | Aspect.LANGUAGE)
        if change:
            for observer in self._observers:
                observer(change)
        return change


_TICKED = Change(aspects=Aspect.TICKS, needs_saving=True)
"""A tick is saved even if the text already agreed with it."""
