"""One kill: the victim, the reading of what it left, and the recovery."""

import importlib
import pkgutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random

import hrgr_app
from benchmarks.crashes import activities
from benchmarks.crashes.app_run import AppRun, Step, draw_kill_point
from benchmarks.crashes.facts import leftovers, reconcile, torn_files
from benchmarks.crashes.site import Plan, Site
from hrgr_app.services.integrity import check_workspace

ACTIVITIES: dict[str, Callable[[Site, Random, int], Plan]] = {
    "import": activities.importing,
    "editing": activities.typing_reports,
    "signing": activities.signing_reports,
    "merging": activities.merging,
    "migration": activities.migration,
    "training": activities.training,
    "activation": activities.activation,
}
_ALONE_ONE_IN = 8
_BY_THE_CLOCK = 0.35


@dataclass(frozen=True)
class Kill:
    activity: str
    variant: str
    step: Step
    is_alone: bool
    """The app's child processes were left to end by themselves."""
    is_mid_activity: bool
    acknowledged: int
    typing_lost: float
    """Seconds from the first key that is not on disk until the kill."""
    faults: list[str]


def kill_in_turn(site: Site, activities: Sequence[str], kills: int, seed: int) -> Iterator[Kill]:
    _load_the_app()
    turns = Counter[str]()
    # Training takes as long as the other six together, so it sits out every second round.
    rounds = cycle([*activities, *(each for each in activities if each != "training")])
    for number, activity in enumerate(islice(rounds, kills)):
        turn, random = turns[activity], Random(f"{seed} {number}")
        turns[activity] += 1
        plan = ACTIVITIES[activity](site, random, turn)
        step = _choose_step(plan, random, is_first=not turn)
        is_alone = plan.spares_children or number % _ALONE_ONE_IN == 0
        yield _kill(site, activity, plan, random, step, is_alone)
        site.clear_scratch()


def _choose_step(plan: Plan, random: Random, *, is_first: bool) -> Step:
    """A first turn must land on any machine, so it is not left to the clock."""
    exact = [step for step in Step if step in plan.steps and step is not Step.CLOCK]
    by_clock = Step.CLOCK in plan.steps and not is_first and random.random() < _BY_THE_CLOCK
    return Step.CLOCK if by_clock or not exact else random.choice(exact)


def _kill(site: Site, activity: str, plan: Plan, random: Random, step: Step, alone: bool) -> Kill:
    kill_point, folder = draw_kill_point(random, step, plan.steps, plan.seconds), plan.workspace
    before = plan.read(folder)
    victim = AppRun(plan.victim, site.log, kill_point, is_alone=alone)
    left = plan.read(folder)
    crash = reconcile(before, victim.messages, left)
    faults = [*victim.failures, *crash.faults]
    faults += (f"the image {name} is torn" for name in torn_files(folder))
    recovery = AppRun(plan.recovery, site.log)
    if not all([victim.reap(), recovery.reap()]):
        faults.append("a child process outlived the app")
    recovered = reconcile(left, recovery.messages, plan.read(folder))
    faults += (f"in recovery, {fault}" for fault in (*recovery.failures, *recovered.faults))
    faults += (f"{name} was left behind" for name in leftovers(folder))
    faults += (f"hrgr check: {fault.problem}" for fault in check_workspace(folder).faults)
    typed = (at for key, at in crash.lost_since.items() if key in before and activity == "editing")
    lost = victim.ended_at - min(typed, default=victim.ended_at)
    is_mid = crash.was_busy and bool(victim.said("reached"))
    return Kill(activity, plan.variant, step, alone, is_mid, crash.acknowledged, lost, faults)


def _load_the_app() -> None:
    """Import the app once, so that no run pays for it."""
    for module in pkgutil.walk_packages(hrgr_app.__path__, "hrgr_app."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
