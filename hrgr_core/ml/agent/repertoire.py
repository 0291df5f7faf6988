"""What the agent's outputs mean: template ids, words and findings."""

from collections.abc import Sequence, Set

from hrgr_core.ml.agent.network import GENERATE
from hrgr_core.ml.agent.vocabulary import Vocabulary
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.text.reading import Reading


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
        learned: TemplateLibrary | None = None,
    ) -> None:
        """`learned` is the library that the model was trained with, if that is another."""
        self._learned = library if learned is None else learned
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
        self.readings = {action: self.reading(t) for action, t in self.templates.items()}

    @property
    def actions(self) -> int:
        return 1 + len(self.template_ids)

    @property
    def is_foreign(self) -> bool:
        """The library is in another language than the generator's words are."""
        return self.language.code != self._learned.language.code

    def with_library(self, library: TemplateLibrary) -> "Repertoire":
        return Repertoire(self.template_ids, self.vocabulary, self.findings, library, self._learned)

    def reading(self, template: Template) -> Reading:
        """A normal sentence, reworded past the labeller's understanding, keeps its meaning."""
        own = self.library.reading(template)
        if own.stated or (own.is_understood and own.topics):
            return own
        learned = None if self.is_foreign else self._learned.get(template.id)
        others = map(self.language.read, (*([learned.text] if learned else ()), *template.variants))
        return next((other for other in others if other.is_understood and other.is_normal), own)

    def indicator(self, findings: Set[str] | None) -> list[float]:
        return [float(name in (findings or ())) for name in self.findings]
