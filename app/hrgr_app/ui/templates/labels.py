"""The texts that describe templates and their history on the Templates page."""

from typing import NamedTuple

from hrgr_app.services.templates import Curation
from hrgr_app.ui.common.language import language_name
from hrgr_core.names import anatomy_label, finding_label
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.provenance import Fate
from hrgr_core.reports.template_usage import TemplateStats
from hrgr_core.templates.library import Template
from hrgr_core.templates.wordings import abridged, quoted
from hrgr_core.translation import Message, tr
from hrgr_db.templates import TemplateChange

_LONGEST_HEADING = 200


class TemplateState(NamedTuple):
    """Why the model does not choose a template: an icon, its colour and a sentence."""

    icon: str
    colour: str
    text: str


def shortened(wording: str) -> str:
    """Shorten a wording for a heading, since a template can be a whole report."""
    return abridged(wording, _LONGEST_HEADING)


def change_title(change: TemplateChange) -> str:
    """Return the history's line for a change, in the window's language."""
    summary = str(Message.decode(change.summary))
    if change.reverses is None:
        return summary
    return (tr("Undone: {}") if change.is_undo else tr("Redone: {}")).format(summary)


def template_state(template: Template, curation: Curation) -> TemplateState | None:
    """Return why the model does not choose the template, or None if it may."""
    if template.merged_into:
        target = curation.library.merge_target(template.id)
        text = tr("Merged into {}").format(quoted(target.wording if target else ""))
        return TemplateState("mdi6.call-merge", "muted", text)
    if template.retired:
        return TemplateState("mdi6.archive-outline", "muted", tr("Retired: no longer offered."))
    if template.language != curation.library.language.code:
        text = tr("Kept, but not offered: reports here are in another language.")
        return TemplateState("mdi6.translate", "muted", text)
    if template.is_macro and template.shortcut:
        text = tr("A macro: type its name in a report, and press Tab. The model never chooses it.")
        return TemplateState("mdi6.keyboard-outline", "muted", text)
    if template.manual:
        text = tr("Offered as you type; the model does not choose it.")
        return TemplateState("mdi6.keyboard-outline", "muted", text)
    if template.id not in curation.learned:
        text = tr(
            "Not yet used in drafts. It is offered as you type and in the checklist. "
            "The model can choose it after the next fine-tuning."
        )
        return TemplateState("mdi6.school-outline", "warning", text)
    return None


def facts_text(template: Template) -> str:
    """Return the template's anatomy, language and shortcut on one line."""
    facts = [anatomy_label(template.anatomy), language_name(template.language)]
    if template.shortcut:
        facts.append(tr("Shortcut: {}").format(template.shortcut))
    return " · ".join(facts)


def usage_text(stats: TemplateStats) -> str:
    """Return how often drafts held the template, and what readers did with it."""
    if not stats.usage.retrieved:
        return tr("No signed report had it in its draft.")
    lines = [(tr("Drafted {}: kept {}, edited {}, deleted {}."), stats.usage)]
    if not stats.present_usage.retrieved:
        lines.append((tr("All of that was in an earlier wording."), stats.present_usage))
    elif stats.present_usage != stats.usage:
        text = tr("As now worded, {}: kept {}, edited {}, deleted {}.")
        lines.append((text, stats.present_usage))
    return "\n".join(
        text.format(usage.retrieved, *(usage.fates[fate] for fate in Fate)) for text, usage in lines
    )


def report_count_text(count: int) -> str:
    """Return the caption above a list of signed reports."""
    if not count:
        return tr("No signed report says this.")
    return tr("Signed reports: {}. Double-click one to open it.").format(count)


def findings_text(stats: TemplateStats) -> str:
    """Return the findings that the template states, suspects and denies, a line for each."""
    verbs = {
        Assertion.PRESENT: tr("States: {}"),
        Assertion.UNCERTAIN: tr("Suspects: {}"),
        Assertion.ABSENT: tr("Denies: {}"),
    }
    lines = []
    for status, verb in verbs.items():
        named = {finding_label(m.finding) for m in stats.mentions if m.status is status}
        if named:
            lines.append(verb.format(tr("; ").join(sorted(named))))
    return "\n".join(lines)
