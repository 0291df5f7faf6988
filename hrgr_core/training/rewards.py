"""The reward module (section 3.1): what each sentence and each generated word added."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from hrgr_core.evaluation.cider import CiderReference
from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.evaluation.text import bleu_1, rouge_l
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.trajectory import Trajectory
from hrgr_core.nlp.labeller import stated_findings


class Rewards(NamedTuple):
    sentences: list[float]
    words: list[list[float]]
    """For each generated sentence, one for each word and for the closing boundary."""


class RewardFunction:
    """One true report, prepared to reward any number of rollouts."""

    def __init__(
        self, report: str, action_space: ActionSpace, frequencies: DocumentFrequencies
    ) -> None:
        self._language = language = action_space.language
        self._vocabulary = action_space.vocabulary
        self._frequencies = frequencies
        self._tokens = language.scored_tokens(report)
        self._report = CiderReference(self._tokens, frequencies)
        self._sentences = [language.scored_tokens(each) for each in language.units(report)]
        self._findings = stated_findings(report, language)

    def rewards(
        self, trajectory: Trajectory, clinical_weight: float, overlap_weight: float = 0.0
    ) -> Rewards:
        """Delta CIDEr, plus a clinical term for the findings that each sentence brings in."""
        actions, language = trajectory.actions, self._language
        pieces = [[*language.words(action.text), "."] if action.text else [] for action in actions]
        sentences = self._report.deltas(pieces)
        if overlap_weight:
            so_far = map(self._overlap, accumulate(pieces, initial=[]))
            rises = (after - before for before, after in pairwise(so_far))
            sentences = [c + overlap_weight * r for c, r in zip(sentences, rises, strict=True)]
        words, said = [], frozenset[str]()
        for index, action in enumerate(actions):
            new = language.read(action.text).stated - said
            said |= new
            right, wrong = len(new & self._findings), len(new - self._findings) + (not action.text)
            clinical = clinical_weight * (right - wrong)
            sentences[index] += clinical
            if action.words:
                words.append(self._word_rewards(action.words))
                words[-1][-1] += clinical
        return Rewards(sentences, words)

    def _overlap(self, draft: list[str]) -> float:
        return rouge_l(draft, self._tokens) + bleu_1(draft, self._tokens)

    def _word_rewards(self, words: Sequence[int]) -> list[float]:
        """Against the true sentence that is most like it, since rollouts keep no fixed order."""
        decoded = (self._vocabulary.decode([word]) for word in words)
        pieces = [self._language.words(token[0]) if token else ["."] for token in decoded]
        used, weights = {word for piece in pieces for word in piece}, self._frequencies

        def likeness(sentence: list[str]) -> float:
            shared = used.intersection(sentence)
            unseen = weights.unseen_squared_weight
            return sum(weights.squared_weights.get((word,), unseen) for word in sorted(shared))

        return CiderReference(max(self._sentences, key=likeness), weights).deltas(pieces)


def discounted(rewards: Sequence[float], discount: float) -> list[float]:
    """Equations 15 and 18."""
    returns = [0.0] * (len(rewards) + 1)
    for index in reversed(range(len(rewards))):
        returns[index] = rewards[index] + discount * returns[index + 1]
    return returns[:-1]
