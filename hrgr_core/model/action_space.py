"""The agent's action space: its templates, its findings, and the generator's vocabulary."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import torch
from torch import Tensor

from hrgr_core.model.agent import GENERATE
from hrgr_core.model.devices import to_device
from hrgr_core.model.places import has_fixed_place
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.templates.library import Template, TemplateLibrary

BOUNDARY = 0
"""The word id that both starts and ends a sentence."""
UNKNOWN = 1
"""The word id that stands for a rare word in training. It is never generated."""
_SPECIAL = 2
CONTEXT = 4
"""How many earlier words limit the next one. With three, "there is patchy airspace disease" could
go on with "is present in the right lung".
"""


@dataclass(frozen=True)
class Vocabulary:
    """The words that the generator can write."""

    words: tuple[str, ...]
    runs: tuple[tuple[int, ...], ...] = ()
    """The n-grams of the training sentences. Held to them, a small generator stays grammatical."""

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]], min_frequency: int) -> "Vocabulary":
        """Build the vocabulary of the common words.

        Numbers are left out: a measurement that the model made up would pass for a real one.
        """
        counts = Counter(token for tokens in sentences for token in tokens)
        common = (word for word, count in counts.items() if count >= min_frequency)
        return cls(tuple(sorted(word for word in common if not any(map(str.isdigit, word)))))

    def with_runs(self, sentences: Iterable[Sequence[str]]) -> "Vocabulary":
        """Return the vocabulary with the runs of words that these sentences hold.

        Only sentences of known words count, so that every beginning has an end.
        """
        padded = ((BOUNDARY,) * CONTEXT + self.encode(tokens) for tokens in sentences)
        known = (ids for ids in padded if UNKNOWN not in ids)
        found = {ids[at : at + CONTEXT + 1] for ids in known for at in range(len(ids) - CONTEXT)}
        return replace(self, runs=tuple(sorted(found)))

    def __len__(self) -> int:
        return _SPECIAL + len(self.words)

    def encode(self, tokens: Iterable[str]) -> tuple[int, ...]:
        return (*(self._ids.get(token, UNKNOWN) for token in tokens), BOUNDARY)

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[index - _SPECIAL] for index in ids if index >= _SPECIAL]

    def may_follow(self, context: Tensor) -> Tensor:
        """Return which words may come next, (..., words), after the last ones, (..., CONTEXT)."""
        known, rows = self._followers(context.device)
        keys = self._keys(context)
        nearest = torch.searchsorted(known, keys)
        return rows[torch.where(known[nearest] == keys, nearest, -1)]

    def _keys(self, context: Tensor) -> Tensor:
        # Without powers: MPS computes some functions of integers in single precision.
        return reduce(lambda key, word: key * len(self) + word, context.unbind(-1))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, _SPECIAL)}

    @cached_property
    def _tables(self) -> dict[torch.device, tuple[Tensor, Tensor]]:
        return {}

    def _followers(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """Return the keys of the known contexts, and for each the words that may follow it.

        The last row is for a context that begins no run, and allows any known word.
        """
        if device not in self._tables:
            runs = torch.tensor(self.runs, dtype=torch.long).view(-1, CONTEXT + 1)
            known, numbers = torch.unique(self._keys(runs[:, :-1]), return_inverse=True)
            known = torch.cat([known, torch.tensor([len(self) ** CONTEXT])])
            rows = torch.zeros(len(known), len(self), dtype=torch.bool)
            rows[numbers, runs[:, -1]] = True
            rows[-1] = torch.arange(len(self)) != UNKNOWN
            self._tables[device] = (to_device(known, device), to_device(rows, device))
        return self._tables[device]


class ActionSpace:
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
        self.with_fixed_places = frozenset(
            action
            for action, t in self.templates.items()
            if has_fixed_place(t.wording, self.language)
        )
        """The actions that are masked, since they give a place or size that nothing has seen."""
        self.parses = {action: self.parse(t) for action, t in self.templates.items()}

    @property
    def actions(self) -> int:
        return 1 + len(self.template_ids)

    @property
    def is_foreign(self) -> bool:
        """Whether the library is in another language than the generator's words."""
        return self.language.code != self._learned.language.code

    def with_library(self, library: TemplateLibrary) -> "ActionSpace":
        """Return the same actions, tied to the templates of another library."""
        return ActionSpace(
            self.template_ids, self.vocabulary, self.findings, library, self._learned
        )

    def parse(self, template: Template) -> ParsedSentence:
        """Return what a template says.

        A normal sentence that was reworded past the labeller's understanding keeps its meaning.
        """
        own = self.library.parse(template)
        if own.stated or (own.is_understood and own.topics):
            return own
        learned = None if self.is_foreign else self._learned.get(template.id)
        others = map(
            self.language.parse, (*([learned.text] if learned else ()), *template.variants)
        )
        return next((other for other in others if other.is_understood and other.is_normal), own)

    def indicator(self, findings: Set[str] | None) -> list[float]:
        """Return a vector with 1 for each of these findings, and 0 for the others."""
        return [float(name in (findings or ())) for name in self.findings]
