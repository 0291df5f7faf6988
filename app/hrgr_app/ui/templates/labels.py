"""Templates in words, the same everywhere on the page."""

from typing import NamedTuple

from PySide6.QtCore import QObject

from hrgr_app.services.templates import Curation
from hrgr_app.ui.common.language import language_name
from hrgr_core.names import anatomy_label, finding_label
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.provenance import Fate
from hrgr_core.templates.library import Template
from hrgr_core.templates.usage import TemplateStats
from hrgr_core.templates.wordings import quoted
from hrgr_core.translation import Message, tr
from hrgr_db.templates import TemplateChange

_LONGEST_HEADING = 200


class TemplateState(NamedTuple):
    icon: str
    colour: str
    text: str


def shortened(wording: str) -> str:
    """A template can be a whole report, which would crowd out all else."""
    return wording if len(wording) <= _LONGEST_HEADING else wording[:_LONGEST_HEADING] + "…"


def change_title(change: TemplateChange) -> str:
    summary = str(Message.decode(change.summary))
    if change.reverses is None:
        return summary
    return (tr("Undone: {}") if change.is_undo else tr("Redone: {}")).format(summary)


class TemplateWords(QObject):
    def anatomy(self, anatomy: str) -> str:
        return anatomy_label(anatomy)

    def state(self, template: Template, curation: Curation) -> TemplateState | None:
        """Only a group that the model does not choose has one."""
        if template.merged_into:
            heir = curation.library.merge_target(template.id)
            text = tr("Merged into {}").format(quoted(heir.wording if heir else ""))
            return TemplateState("mdi6.call-merge", "muted", text)
        if template.retired:
            return TemplateState("mdi6.archive-outline", "muted", tr("Retired: no longer offered."))
        if template.language != curation.library.language.code:
            text = tr("Kept, but not offered: reports here are in another language.")
            return TemplateState("mdi6.translate", "muted", text)
        if template.manual:
            text = tr("Offered as you type; the model does not choose it.")
            return TemplateState("mdi6.keyboard-outline", "muted", text)
        if template.id not in curation.learned:
            text = tr(
                "Not yet learned: offered as you type and in the checklist. "
                "The model can choose it after the next fine-tuning."
            )
            return TemplateState("mdi6.school-outline", "warning", text)
        return None

    def facts(self, template: Template) -> str:
        facts = [self.anatomy(template.anatomy), language_name(template.language)]
        if template.shortcut:
            facts.append(tr("Shortcut: {}").format(template.shortcut))
        return " · ".join(facts)

    def usage(self, entry: TemplateStats) -> str:
        if not entry.usage.retrieved:
            return tr("No signed report had it in its draft.")
        lines = [(tr("Retrieved {}: kept {}, edited {}, deleted {}."), entry.usage)]
        if not entry.present_usage.retrieved:
            lines.append((tr("All of that was in an earlier wording."), entry.present_usage))
        elif entry.present_usage != entry.usage:
            text = tr("As now worded, {}: kept {}, edited {}, deleted {}.")
            lines.append((text, entry.present_usage))
        return "\n".join(
            text.format(usage.retrieved, *(usage.fates[fate] for fate in Fate))
            for text, usage in lines
        )

    def reports(self, count: int) -> str:
        if not count:
            return tr("No signed report says this.")
        return tr("Signed reports: {}. Double-click one to open it.").format(count)

    def findings(self, entry: TemplateStats, language: Language | None = None) -> str:
        """Named in `language`, or else in the window's."""
        name = language.finding_name if language else finding_label
        verbs = {
            Assertion.PRESENT: tr("States: {}"),
            Assertion.UNCERTAIN: tr("Suspects: {}"),
            Assertion.ABSENT: tr("Denies: {}"),
        }
        lines = []
        for status, verb in verbs.items():
            named = {name(m.finding) for m in entry.mentions if m.status is status}
            if named:
                lines.append(verb.format(tr("; ").join(sorted(named))))
        return "\n".join(lines)
