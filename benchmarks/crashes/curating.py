"""Merging templates, and undoing that."""

from random import Random
from string import ascii_lowercase

from benchmarks.crashes.driving import (
    click,
    in_window,
    open_dialog,
    run_command,
    wait_or_complain,
)
from benchmarks.crashes.facts import MARKER, groups_fact
from benchmarks.crashes.lives import Voice
from benchmarks.crashes.moments import Step
from benchmarks.crashes.site import Plan, Site
from hrgr_app.services.templates import make_change, open_library
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.main_window import MainWindow
from hrgr_core.templates import editing

_COLOURS = ("red", "green", "blue", "grey")
_CHANGES = 12
_STEPS = {Step.STATEMENT: 20, Step.BEFORE_COMMIT: 5, Step.AFTER_COMMIT: 5, Step.CLOCK: 25}


def merging(site: Site, random: Random, turn: int) -> Plan:
    name = "".join(random.choices(ascii_lowercase, k=8))
    ids = _create(site, [f"{MARKER} {name} is {colour}." for colour in _COLOURS])

    def merge_and_undo(window: MainWindow, voice: Voice) -> None:
        _show_templates(window)
        states = [{wording: {wording} for wording in ids}]
        for change in range(1, _CHANGES + 1):
            groups, pair = dict(states[-1]), []
            if len(states) == 1 or (len(groups) > 1 and random.random() < 0.7):
                pair = random.sample(sorted(groups), 2)
                groups[pair[0]] = groups[pair[0]] | groups.pop(pair[1])
                states.append(groups)
            else:
                states.pop()
            wanted = groups_fact(name, states[-1].values(), len(ids) + change)
            voice.tries(wanted)
            voice.begin()
            window.templates.committed.connect(told := lambda facts=wanted: voice.told(facts))
            if pair:
                _merge(window, [ids[wording] for wording in pair], lead=pair[0])
            else:
                run_command(window, "undo_template")
            _settle(window)
            window.templates.committed.disconnect(told)

    victim = in_window(site.workspace, merge_and_undo)
    recovery = in_window(site.workspace, lambda window, _: _show_templates(window))
    return Plan("window", site.workspace, victim, recovery, _STEPS, seconds=0.005)


def _create(site: Site, wordings: list[str]) -> dict[str, str]:
    """Gives their ids."""
    with Workspace(site.workspace) as workspace:
        library = open_library(workspace).library
        for wording in wordings:
            edit = editing.create(library, editing.GroupForm(wording))
            library = make_change(workspace, library, edit, "Benchmark").library
    return {each.wording: each.id for each in library if each.wording in wordings}


def _show_templates(window: MainWindow) -> None:
    run_command(window, "show_templates")
    _settle(window)


def _merge(window: MainWindow, ids: list[str], lead: str) -> None:
    page = window.templates_view
    page.library.groups.table.select(ids)
    run_command(window, "merge_templates")
    picker = open_dialog(page)
    picker.search.setText(lead)
    picker.accept()
    wait_or_complain(window, lambda: open_dialog(page) or not page.curator.is_busy)
    if warning := open_dialog(page):
        click(warning.accept_button)


def _settle(window: MainWindow) -> None:
    page = window.templates_view

    def shows_the_library() -> bool:
        return bool(page.miner.review and page.miner.review.curation is window.templates.curation)

    wait_or_complain(window, lambda: not page.curator.is_busy and shows_the_library())
