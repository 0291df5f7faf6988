"""Templates in words, the same everywhere on the page."""

from PySide6.QtCore import QObject

from hrgr_app.workflows.templates.loading import Curation
from hrgr_core.templates.library import Template
from hrgr_core.templates.overview import Entry
from hrgr_core.text.language import Language
from hrgr_core.text.statements import Status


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

    def state(self, template: Template, curation: Curation) -> tuple[str, str, str] | None:
        """An icon's name, a colour's and an explanation, for a group that drafts do not follow."""
        if template.merged_into:
            heir = curation.library.heir(template.id)
            text = self.tr("Merged into “{}”").format(heir.wording if heir else "")
            return "mdi6.call-merge", "muted", text
        if template.retired:
            return "mdi6.archive-outline", "muted", self.tr("Retired: no longer offered.")
        if template.manual:
            text = self.tr("Offered as you type; the model does not choose it.")
            return "mdi6.keyboard-outline", "muted", text
        if template.id not in curation.learned:
            text = self.tr(
                "Not yet learned: offered as you type and in the checklist. "
                "The model can choose it after the next fine-tuning."
            )
            return "mdi6.school-outline", "warning", text
        return None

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
                lines.append(verb.format(" · ".join(sorted(named))))
        return "\n".join(lines) or self.tr("Names no finding that the app knows")
