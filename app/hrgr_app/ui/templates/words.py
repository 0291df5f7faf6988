"""Templates in words, the same everywhere on the page."""

from typing import NamedTuple

from PySide6.QtCore import QLocale, QObject

from hrgr_app.workflows.templates.loading import Curation
from hrgr_core.provenance import Fate
from hrgr_core.templates.library import Template
from hrgr_core.templates.overview import Entry
from hrgr_core.templates.wordings import quoted
from hrgr_core.text.language import Language
from hrgr_core.text.statements import Status

_LONGEST_HEADING = 200


class State(NamedTuple):
    icon: str
    colour: str
    text: str


def shortened(wording: str) -> str:
    """A template can be a whole report, which would crowd out all else."""
    return wording if len(wording) <= _LONGEST_HEADING else wording[:_LONGEST_HEADING] + "…"


class TemplateWords(QObject):
    def anatomy(self, anatomy: str) -> str:
        names = {
            "heart": self.tr("Heart"),
            "mediastinum": self.tr("Mediastinum"),
            "lungs": self.tr("Lungs"),
            "pleura": self.tr("Pleura"),
            "abdomen": self.tr("Abdomen"),
            "bones": self.tr("Bones"),
            "devices": self.tr("Devices"),
            "general": self.tr("General"),
        }
        return names.get(anatomy, anatomy)

    def state(self, template: Template, curation: Curation) -> State | None:
        """Only a group that the model does not choose has one."""
        if template.merged_into:
            heir = curation.library.heir(template.id)
            text = self.tr("Merged into {}").format(quoted(heir.wording if heir else ""))
            return State("mdi6.call-merge", "muted", text)
        if template.retired:
            return State("mdi6.archive-outline", "muted", self.tr("Retired: no longer offered."))
        if template.language != curation.library.language.code:
            text = self.tr("Kept, but not offered: reports here are in another language.")
            return State("mdi6.translate", "muted", text)
        if template.manual:
            text = self.tr("Offered as you type; the model does not choose it.")
            return State("mdi6.keyboard-outline", "muted", text)
        if template.id not in curation.learned:
            text = self.tr(
                "Not yet learned: offered as you type and in the checklist. "
                "The model can choose it after the next fine-tuning."
            )
            return State("mdi6.school-outline", "warning", text)
        return None

    def facts(self, template: Template) -> str:
        language = QLocale.languageToString(QLocale.codeToLanguage(template.language))
        facts = [self.anatomy(template.anatomy), language]
        if template.shortcut:
            facts.append(self.tr("Shortcut: {}").format(template.shortcut))
        return " · ".join(facts)

    def usage(self, entry: Entry) -> str:
        if not entry.usage.retrieved:
            return self.tr("No signed report had it in its draft.")
        lines = [(self.tr("Retrieved {}: kept {}, edited {}, deleted {}."), entry.usage)]
        if not entry.present_usage.retrieved:
            lines.append((self.tr("All of that was in an earlier wording."), entry.present_usage))
        elif entry.present_usage != entry.usage:
            text = self.tr("As now worded, {}: kept {}, edited {}, deleted {}.")
            lines.append((text, entry.present_usage))
        return "\n".join(
            text.format(usage.retrieved, *(usage.fates[fate] for fate in Fate))
            for text, usage in lines
        )

    def reports(self, count: int) -> str:
        if not count:
            return self.tr("No signed report says this.")
        return self.tr("Signed reports: {}. Double-click one to open it.").format(count)

    def findings(self, entry: Entry, language: Language) -> str:
        verbs = {
            Status.PRESENT: self.tr("States: {}"),
            Status.UNCERTAIN: self.tr("Suspects: {}"),
            Status.ABSENT: self.tr("Denies: {}"),
        }
        lines = []
        for status, verb in verbs.items():
            named = {language.finding_name(m.finding) for m in entry.mentions if m.status is status}
            if named:
                lines.append(verb.format("; ".join(sorted(named))))
        return "\n".join(lines)
