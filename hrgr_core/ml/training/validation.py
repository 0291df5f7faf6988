"""The agent's drafts of held-out studies, written as they are in use."""

from collections.abc import Sequence

import torch

from hrgr_core.metrics.frequencies import DocumentFrequencies
from hrgr_core.metrics.text import TextStatistics
from hrgr_core.ml.agent.decoding import write_reports
from hrgr_core.ml.agent.network import HrgrAgent
from hrgr_core.ml.agent.repertoire import Repertoire
from hrgr_core.ml.agent.sentences import draft_sentences
from hrgr_core.ml.training.demonstrations import Example


def validation_drafts(
    agent: HrgrAgent, repertoire: Repertoire, examples: Sequence[Example], *, generates: bool = True
) -> list[str]:
    drafts = []
    for start in range(0, len(examples), 64):
        batch = examples[start : start + 64]
        maps, briefs = torch.stack([e.maps for e in batch]), [e.brief for e in batch]
        trajectories = write_reports(agent, repertoire, maps, briefs, generates=generates)
        for trajectory, brief in zip(trajectories, briefs, strict=True):
            sentences = draft_sentences(
                trajectory, brief, repertoire, by_anatomy=agent.settings.by_anatomy
            )
            drafts.append(repertoire.language.join(sentence.text for sentence in sentences))
    return drafts


def validation_scores(
    agent: HrgrAgent,
    repertoire: Repertoire,
    examples: Sequence[Example],
    frequencies: DocumentFrequencies,
    *,
    generates: bool = True,
) -> dict[str, float]:
    tokens = repertoire.language.scored_tokens
    drafts = map(tokens, validation_drafts(agent, repertoire, examples, generates=generates))
    return TextStatistics(list(drafts), [tokens(e.report) for e in examples], frequencies).scores()
