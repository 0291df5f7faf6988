"""Fine-tuning of the agent: resizing it for a site's templates and words, replay, and training.

The schedule is fixed: the held-out patients are for the verdict, so nothing is chosen by them.
"""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from hrgr_core.model.action_space import ActionSpace, Vocabulary
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.conditioning import Conditioning, ReportSoFar
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.model.settings import (
    AgentSettings,
    ReinforceSettings,
    Settings,
    TuningSettings,
    for_language,
)
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.training.agent_training import ReportedStudy
from hrgr_core.training.cross_entropy import AgentExample, generator_sentences, imitation_loss
from hrgr_core.training.loop import Loss, Plan, Step, StepResult, epochs_for, fit, one_cycle
from hrgr_core.training.reinforce import RewardFunction, rollout_loss
from hrgr_core.training.tuning.events import IMITATING, REINFORCING, Advanced, OnAdvance

# With fewer reports, these layers would learn to recognise each patient's film.
_VISUAL_LAYERS = (
    "image_encoder",
    "locations",
    "sentence_decoder.attentions",
    "generator.attention",
)
_REPORTS_TO_TRAIN_VISUAL_LAYERS = 1000
_IMITATION_DURING_REINFORCE = 0.05
_SECONDS_BETWEEN_SAVES = 10
_MAX_REPLAYED_FINDINGS = 3
_REPLAY_BATCH = 64
_REPORTS_TO_STOP_REPLAY = 20
_MAX_SENTENCES = 18
_NEW_OUTPUT_PENALTY = 3.0
_WORD_LAYERS = ("generator.embedding", "generator.output")


def tune_agent(
    agent: HrgrAgent,
    action_space: ActionSpace,
    signed: Sequence[AgentExample],
    replayed: Sequence[AgentExample],
    frequencies: DocumentFrequencies,
    settings: TuningSettings,
    rewards: ReinforceSettings,
    checkpoint: Callable[[str], Path],
    on_advance: OnAdvance,
) -> None:
    """Train the agent by cross-entropy and then by REINFORCE, holding it close to its parent."""
    for name, parameter in agent.named_parameters():
        parameter.requires_grad_(
            len(signed) >= _REPORTS_TO_TRAIN_VISUAL_LAYERS or not name.startswith(_VISUAL_LAYERS)
        )
    # However few the signed reports are, they make up half of what is shown.
    mixed = [*signed] * max(len(replayed) // len(signed), 1) + [*replayed]

    def imitation(batch: Sequence[AgentExample], step: Step) -> Loss:
        return Loss(imitation_loss(agent, action_space, batch) / len(batch))

    def reinforcement(batch: Sequence[tuple[AgentExample, RewardFunction]], step: Step) -> Loss:
        loss, reward = rollout_loss(agent, action_space, batch, rewards)
        held = imitation([example for example, _ in batch], step).objective
        return Loss(loss + _IMITATION_DURING_REINFORCE * held, held, reward)

    trained = [parameter for parameter in agent.parameters() if parameter.requires_grad]
    epochs = max(settings.epochs, epochs_for(settings.min_steps, len(mixed), settings.batch_size))
    fit(
        agent.train(),
        torch.optim.Adam(trained, fused=True),
        mixed,
        imitation,
        tuning_plan(settings, epochs, settings.learning_rate),
        checkpoint_path=checkpoint("cross-entropy"),
        on_step=step_reporter(IMITATING, on_advance),
    )
    epochs = epochs_for(settings.min_reinforce_steps, len(signed), settings.batch_size)
    fit(
        agent.eval(),  # No dropout: a rollout must be scored by the policy that drew it.
        torch.optim.Adam(trained, fused=True),
        [(each, RewardFunction(each.report, action_space, frequencies)) for each in signed],
        reinforcement,
        tuning_plan(
            settings, max(settings.reinforce_epochs, epochs), settings.reinforce_learning_rate
        ),
        checkpoint_path=checkpoint("reinforce"),
        on_step=step_reporter(REINFORCING, on_advance),
    )


def tuning_plan(settings: TuningSettings, epochs: int, learning_rate: float) -> Plan:
    """Return the plan of a fine-tuning stage, which is pulled back to where it began."""
    return Plan(
        epochs=epochs,
        batch_size=settings.batch_size,
        learning_rate=learning_rate,
        schedule=one_cycle(warm_up=0.05),
        seed=settings.seed,
        pull_to_start=settings.pull_to_parent,
        seconds_between_saves=_SECONDS_BETWEEN_SAVES,
    )


def step_reporter(stage: str, on_advance: OnAdvance) -> Callable[[StepResult], None]:
    """Return a listener for `fit` that reports each step as an event of `stage`."""
    return lambda step: on_advance(
        Advanced(stage, step.done, step.total, float(step.loss), step.reward, step.note)
    )


def resized_settings(settings: Settings, parent: ActionSpace, reports: Sequence[str]) -> Settings:
    """Return the parent's settings, adapted to the language and length of a site's reports."""
    if parent.is_foreign:
        settings = for_language(settings, parent.language.code)
    lengths = sorted(len(parent.library.units(report)) for report in reports) or [0]
    longest = min(lengths[len(lengths) * 9 // 10], _MAX_SENTENCES)
    shape = replace(
        settings.agent,
        # The order of the sentences is now the site's own, which the agent learns.
        by_anatomy=False,
        max_sentences=max(settings.agent.max_sentences, longest),
        # One site's reports are too few to teach a new language's grammar.
        known_runs_only=settings.agent.known_runs_only or parent.is_foreign,
    )
    return replace(settings, agent=shape)


def resized_action_space(
    parent: ActionSpace,
    library: TemplateLibrary,
    reports: Sequence[str],
    settings: AgentSettings,
    further: Sequence[str] = (),
) -> ActionSpace:
    """Return the parent's action space with the site's new templates, words and `further` findings.

    Whatever is new comes last, so that every old output keeps its meaning. In another language than
    the parent's, none of its words is kept.
    """
    # A template that others were merged into is chosen through their outputs.
    known = parent.with_library(library)
    new_ids = [t.id for t in library.retrievable if t.id not in known.action_of]
    generated = generator_sentences(reports, library, settings)
    old = Vocabulary(()) if known.is_foreign else parent.vocabulary
    seen = Vocabulary.from_sentences(generated, settings.min_word_frequency).words
    vocabulary = Vocabulary(tuple(Counter((*old.words, *seen))))
    if old.runs or settings.known_runs_only:
        runs = {*old.runs, *vocabulary.with_runs(generated).runs}
        vocabulary = replace(vocabulary, runs=tuple(sorted(runs)))
    findings = [*parent.findings, *further]
    return ActionSpace([*parent.template_ids, *new_ids], vocabulary, findings, library)


@torch.no_grad()
def resized_agent(
    parent: HrgrAgent, before: ActionSpace, after: ActionSpace, settings: AgentSettings
) -> HrgrAgent:
    """Return a copy of the agent that has outputs for the larger action space.

    A new template starts as a less likely copy of the old one that is closest in topic.
    """
    device = parent.locations.device
    agent = HrgrAgent(settings, len(after.template_ids), len(after.vocabulary), len(after.findings))
    weights, old = agent.to(device).state_dict(), parent.state_dict()
    for name, value in old.items():
        if not (before.is_foreign and name.startswith(_WORD_LAYERS)):
            weights[name][tuple(map(slice, value.shape))] = value
    if not before.is_foreign:
        words, output = len(before.vocabulary), agent.generator.output
        output.weight[words:] = 0
        output.bias[words:] = old["generator.output.bias"].min() - _NEW_OUTPUT_PENALTY
    for action in range(before.actions, after.actions):
        closest = _closest_action(after.templates[action], after, before.actions)
        agent.policy.weight[action] = agent.policy.weight[closest]
        agent.policy.bias[action] = agent.policy.bias[closest] - _NEW_OUTPUT_PENALTY
        if agent.conditioning is not None:
            embeddings = agent.conditioning.last_action.weight
            embeddings[action + 1] = embeddings[closest + 1]
    return agent.eval()


def replayed_reports(
    parent: HrgrAgent,
    action_space: ActionSpace,
    records: Sequence[FindingRecord],
    studies: Sequence[ReportedStudy],
    count: int,
    seed: int,
) -> list[ReportedStudy]:
    """Make up reports of findings that the site seldom sees, so that the agent keeps them.

    Each has the parent's sentences for some findings, among the normal sentences of a site's
    report. Every finding takes its turn, together with common ones. `action_space` is the parent's.

    A finding that the site has often described is left out: replayed round after round, the
    parent's favourite sentence would crowd out the site's.
    """
    rng = random.Random(seed)
    seen = Counter(f for s in studies for f in stated_findings(s.report, action_space.language))
    unfamiliar = [record for record in records if seen[record.name] < _REPORTS_TO_STOP_REPLAY]
    names = [record.name for record in unfamiliar]
    weights = [1 + record.positives * record.assessed for record in unfamiliar]
    barred = frozenset(r.name for r in records if r.has_places or not r.assessed)
    made: list[ReportedStudy] = []
    for start in range(0, count if names else 0, _REPLAY_BATCH):
        turns = range(start, min(start + _REPLAY_BATCH, count))
        backgrounds = rng.choices(studies, k=len(turns))
        conditionings = []
        for turn in turns:
            first = names[turn // 2 % len(names)] if turn % 2 else rng.choices(names, weights)[0]
            others = rng.choices(names, weights, k=rng.randrange(_MAX_REPLAYED_FINDINGS))
            conditionings.append(Conditioning(frozenset([first, *others]), templates_only=barred))
        drafts = write_reports(
            parent, action_space, torch.stack([h.maps for h in backgrounds]), conditionings
        )
        for background, conditioning, draft in zip(backgrounds, conditionings, drafts, strict=True):
            described = [
                m.text for m in draft.actions if action_space.language.parse(m.text).stated
            ]
            report = _insert_findings(
                described, background.report, conditioning, action_space.library
            )
            made.append(ReportedStudy(background.maps, report, conditioning))
    return made


def _insert_findings(
    described: Sequence[str], report: str, conditioning: Conditioning, library: TemplateLibrary
) -> str:
    """Put each finding in place of the first sentence on its anatomy, or else at the end."""
    language, said = library.language, ReportSoFar(conditioning)
    waiting, sentences = list(described), []
    for sentence in library.units(report):
        anatomy = library.anatomy_of(sentence)
        for finding in [each for each in waiting if library.anatomy_of(each) == anatomy]:
            waiting.remove(finding)
            sentences.append(finding)
            said.add(language.parse(finding))
        parsed = language.parse(sentence)
        if not parsed.stated and said.admits(parsed):
            sentences.append(sentence)
            said.add(parsed)
    return language.join([*sentences, *waiting])


def _closest_action(template: Template, action_space: ActionSpace, old_actions: int) -> int:
    """Return the old action closest in topic, or the generator's if none shares a topic."""
    parsed = action_space.library.parse(template)

    def similarity(action: int) -> float:
        other = action_space.parses.get(action)
        if other is None or other.stated != parsed.stated:
            return 0.0
        return len(parsed.topics & other.topics) / max(len(parsed.topics | other.topics), 1)

    return max(range(old_actions), key=similarity)
