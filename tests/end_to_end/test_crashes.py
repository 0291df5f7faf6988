"""The short, seeded run of `python -m benchmarks.crashes`, and that its judge can say no."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.crashes.facts import reconcile


@pytest.mark.skipif(sys.platform != "linux", reason="it forks the app")
def test_a_kill_in_each_activity_loses_nothing_that_was_acknowledged(toy_model, tmp_path):
    options = ["--kills", "7", "--seed", "1", "--work", tmp_path, "--model", toy_model]
    command = [sys.executable, "-m", "benchmarks.crashes", *options]
    # Its status also judges the seconds of typing lost, which a busy machine would miss.
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=False)
    assert b"Traceback" not in ran.stderr, ran.stderr.decode()
    kills = list(map(json.loads, (tmp_path / "kills.jsonl").read_bytes().splitlines()))
    activities = "import editing signing merging migration training activation"
    assert [(kill["activity"], kill["faults"]) for kill in kills] == [
        (activity, []) for activity in activities.split()
    ]
    assert all(kill["is_mid_activity"] for kill in kills)


TYPING = [
    {"at": 1.0, "requested": {"report": "a"}},
    {"at": 2.0, "acknowledged": {"report": "a"}},
    {"at": 3.0, "requested": {"report": "ab"}},
    {"at": 4.0, "requested": {"report": "abc"}},
]


@pytest.mark.parametrize(("stored", "lost"), [("a", [3.0]), ("ab", [4.0]), ("abc", [])])
def test_what_was_not_acknowledged_may_be_lost_and_is_timed(stored, lost):
    result = reconcile({"report": "", "other": "x"}, TYPING, {"report": stored, "other": "x"})
    assert (result.faults, list(result.lost_since.values()), result.was_busy) == ([], lost, True)


def test_a_later_saved_does_not_excuse_a_lost_signature():
    said = [
        ("requested", "typed"),
        ("requested", "signed"),
        ("acknowledged", "signed"),
        ("acknowledged", "typed"),
    ]
    messages = [{"at": 0.0, word: {"report": value}} for word, value in said]
    assert reconcile({"report": ""}, messages, {"report": "typed"}).faults


@pytest.mark.parametrize(
    ("after", "culprit"),
    [
        ({"report": "", "other": "x"}, "report"),
        ({"report": "ac", "other": "x"}, "report"),
        ({"report": "a", "other": "ab"}, "other"),
        ({"report": "a"}, "other"),
        ({"report": "a", "other": "x", "stranger": "ab"}, "stranger"),
    ],
)
def test_a_lost_torn_or_misplaced_change_is_a_fault(after, culprit):
    (fault,) = reconcile({"report": "", "other": "x"}, TYPING, after).faults
    assert fault.startswith(culprit)
