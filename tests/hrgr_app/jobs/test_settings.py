from datetime import date

import pytest

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.settings import (
    FALLBACK_ENCODING,
    READ_FIRST,
    store_settings,
    stored_settings,
)
from hrgr_app.ui.worklist.filters import FILTERS, Filters, Period
from tests.support.accounts import reader_named


@pytest.fixture
def restart(qapp, workspace):
    queues = []

    def start():
        for queue in queues:
            queue.close()
        queues.append(TaskQueue("database"))
        return Settings(workspace, queues[-1], queues[-1])

    yield start
    queues[-1].close()


def test_a_setting_comes_back_with_its_type(restart, workspace):
    reader_named(workspace, "Reader One")
    filters = Filters(period=Period.BETWEEN, between=(date(2020, 1, 2), date(2020, 3, 4)))
    restart().set(FILTERS, filters)
    assert restart().get(FILTERS) == filters


def test_a_readers_settings_are_their_own_and_the_sites_are_everyones(restart, workspace):
    reader_named(workspace, "Reader One")
    settings, changed = restart(), []
    settings.set(READ_FIRST, True)
    settings.set(FALLBACK_ENCODING, "gb18030")
    settings.changed.connect(changed.append)
    other = reader_named(workspace, "Reader Two")
    settings.switch_to(other, stored_settings(workspace, other))
    assert (settings.get(READ_FIRST), settings.get(FALLBACK_ENCODING)) == (False, "gb18030")
    assert changed == [READ_FIRST.name]


def test_what_was_set_before_a_name_was_given_is_kept(restart, workspace):
    settings = restart()
    settings.set(READ_FIRST, True)
    settings.switch_to(reader_named(workspace, "Reader One"), {})
    assert restart().get(READ_FIRST)


def test_a_value_in_another_versions_form_gives_the_default(restart, workspace):
    store_settings(workspace, reader_named(workspace, "Reader One"), {FILTERS.name: {"show": "x"}})
    assert restart().get(FILTERS) == Filters()
