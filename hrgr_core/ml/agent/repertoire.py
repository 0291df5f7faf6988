"""What the agent's outputs mean: template ids, words and findings."""

from collections.abc import Sequence, Set

from hrgr_core.ml.agent.network import GENERATE
from hrgr_core.ml.agent.vocabulary import Vocabulary
from hrgr_core.templates.library import Template, TemplateLibrary


class Repertoire:
    """Ties the policy to template ids, so that the library can change without training.

    A reworded template is retrieved in its new wording, a retired one is masked, and merged ones
    pool their probabilities in the action of the first.
    """

    def __init__(
        self,
        template_ids: Sequence[str],
        vocabulary: Vocabulary,
        findings: Sequence[str],
        library: TemplateLibrary,
    ) -> None:
        self.template_ids = tuple(template_ids)
        self.vocabulary = vocabulary
        self.findings = tuple(findings)
        self.library = library
        self.language = library.language
        self.action_of: dict[str, int] = {}
        self.templates: dict[int, Template] = {}
        self.pooled_into = [GENERATE]
        for action, template_id in enumerate(self.template_ids, 1):
            template = library.resolve(template_id)
            if template is None or template.manual:
                self.pooled_into.append(action)
                continue
            self.pooled_into.append(self.action_of.setdefault(template.id, action))
            self.templates.setdefault(self.action_of[template.id], template)
        self.readings = {action: library.reading(t) for action, t in self.templates.items()}

    @property
    def actions(self) -> int:
        return 1 + len(self.template_ids)

    def with_library(self, library: TemplateLibrary) -> "Repertoire":
        return Repertoire(self.template_ids, self.vocabulary, self.findings, library)

    def indicator(self, findings: Set[str] | None) -> list[float]:
        return [float(name in (findings or ())) for name in self.findings]
