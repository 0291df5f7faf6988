"""Cross-entropy training: the agent learns to imitate the decisions behind true reports."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import GENERATE, HrgrAgent
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import Action, Trajectory, log_probabilities
from hrgr_core.model.memory import in_batches
from hrgr_core.model.settings import AgentSettings, CrossEntropySettings
from hrgr_core.nlp.languages import language_of
from hrgr_core.progress import OnProgress
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.training.loop import Loss, Plan, Step, Validation, as_progress, fit, one_cycle

_Item = TypeVar("_Item")
_VAL_BATCH = 64


@dataclass(frozen=True)
class AgentExample:
    """One study as the agent learns from it."""

    maps: Tensor
    """The image features, (locations, 256)."""
    report: str
    """The report as its author wrote it, which is what rewards and scores compare with."""
    demonstration: Trajectory
    conditioning: Conditioning
    """It comes from the image model, as in use, and not from the report."""


@dataclass(frozen=True)
class Unteachable:
    """A sentence whose findings can be learned, but whose words cannot."""

    findings: frozenset[str]


def teachable_sentences(
    report: str, library: TemplateLibrary, settings: AgentSettings
) -> Iterator[Template | str | Unteachable]:
    """Yield a report's sentences, less its redactions, comparisons and overlong sentences."""
    language = library.language
    for written in library.units(report):
        sentence = language.without_comparison(written)
        parsed = language.parse(sentence)
        fit = parsed.meaning and not (parsed.redacted or parsed.compares)
        template = library.match(sentence) if fit else None
        if template and (live := library.resolve(template.id)) and not live.manual:
            yield live
        elif (
            fit
            and len(language.tokenise(sentence)) <= settings.max_tokens
            # In use, a conditioned agent's sentence on anything else would be refused.
            and (parsed.stated or parsed.is_normal or not settings.conditioned)
        ):
            yield sentence
        elif parsed.stated:
            yield Unteachable(parsed.stated)


def generator_sentences(
    reports: Iterable[str], library: TemplateLibrary, settings: AgentSettings
) -> list[list[str]]:
    """Return the tokens of each sentence that is no template and is wholly in the language."""
    language = library.language
    taught = (s for report in reports for s in teachable_sentences(report, library, settings))
    sentences = (language.tokenise(sentence) for sentence in taught if isinstance(sentence, str))
    return [
        tokens
        for tokens in sentences
        if all(language_of(token, language) is language for token in tokens)
    ]


def demonstrate(report: str, action_space: ActionSpace, settings: AgentSettings) -> Trajectory:
    """Return the decisions by which the agent would have written a true report."""
    language = action_space.language
    sentences = list(dict.fromkeys(teachable_sentences(report, action_space.library, settings)))
    steps: list[tuple[Action, frozenset[str]]] = []
    for sentence in sentences[: settings.max_sentences]:
        if isinstance(sentence, Unteachable):
            steps.append((Action(GENERATE, "", frozenset()), sentence.findings))
            continue
        if isinstance(sentence, Template):
            action = Action(action_space.action_of[sentence.id], sentence.text, frozenset())
        else:
            words = action_space.vocabulary.encode(language.tokenise(sentence))
            action = Action(GENERATE, sentence, frozenset(), words)
        steps.append((action, language.parse(action.text).stated))
    remaining = frozenset[str]().union(*(stated for _, stated in steps))
    trajectory = Trajectory(remaining, chose_to_stop=len(steps) == len(sentences))
    for action, stated in steps:
        trajectory.actions.append(replace(action, remaining=remaining))
        remaining -= stated
    return trajectory


def imitation_loss(
    agent: HrgrAgent, action_space: ActionSpace, batch: Sequence[AgentExample]
) -> Tensor:
    """Return the negative log-likelihood of the reports' stops, actions and generated words."""
    maps = torch.stack([example.maps for example in batch])
    likelihood = log_probabilities(agent, action_space, maps, [e.demonstration for e in batch])
    return -likelihood.decisions.sum() - likelihood.words.sum()


def minimise(
    network: nn.Module,
    summed_loss: Callable[[Sequence[_Item]], Tensor],
    train: Sequence[_Item],
    val: Sequence[_Item],
    settings: CrossEntropySettings,
    *,
    seed: int,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> None:
    """Train the network, and leave it with the weights of the epoch with the lowest loss on val."""

    def loss_of(batch: Sequence[_Item], step: Step) -> Loss:
        network.train()
        return Loss(summed_loss(batch) / len(batch))

    def validate(network: nn.Module, step: Step) -> Validation:
        loss = sum(map(float, in_batches(val, summed_loss, _VAL_BATCH))) / len(val)
        return Validation(-loss, f"epoch {step.epoch + 1}: loss {loss:.2f} a report on val")

    plan = Plan(
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        schedule=one_cycle(warm_up=0.03),
        seed=seed,
        patience=settings.patience,
    )
    fit(
        network,
        torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True),
        train,
        loss_of,
        plan,
        checkpoint_path=checkpoint_path,
        on_step=as_progress("Cross-entropy", on_progress),
        validate=validate,
    )
