"""The agent's drafts of held-out studies, written as they are in use."""

from collections.abc import Sequence

import torch

from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.evaluation.text import TextStatistics
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.sentences import draft_sentences
from hrgr_core.training.demonstrations import AgentExample


def validation_drafts(
    agent: HrgrAgent,
    action_space: ActionSpace,
    examples: Sequence[AgentExample],
    *,
    generates: bool = True,
) -> list[str]:
    drafts = []
    for start in range(0, len(examples), 64):
        batch = examples[start : start + 64]
        maps, conditionings = torch.stack([e.maps for e in batch]), [e.conditioning for e in batch]
        trajectories = write_reports(agent, action_space, maps, conditionings, generates=generates)
        for trajectory, conditioning in zip(trajectories, conditionings, strict=True):
            sentences = draft_sentences(
                trajectory, conditioning, action_space, by_anatomy=agent.settings.by_anatomy
            )
            drafts.append(action_space.language.join(sentence.text for sentence in sentences))
    return drafts


def validation_scores(
    agent: HrgrAgent,
    action_space: ActionSpace,
    examples: Sequence[AgentExample],
    frequencies: DocumentFrequencies,
    *,
    generates: bool = True,
) -> dict[str, float]:
    tokens = action_space.language.scored_tokens
    drafts = map(tokens, validation_drafts(agent, action_space, examples, generates=generates))
    return TextStatistics(list(drafts), [tokens(e.report) for e in examples], frequencies).scores()
