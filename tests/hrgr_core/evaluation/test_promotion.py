import numpy as np
import pytest

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.evaluation.comparison import System, compare
from hrgr_core.evaluation.detection import Calls, compare_detection
from hrgr_core.evaluation.promotion import ACTIVE, CANDIDATE, Evidence, Verdict, decide_verdict
from hrgr_core.model.manifest import GRAVE, FindingRecord
from hrgr_core.nlp.languages import language
from hrgr_core.translation import Message

OURS = "Heart size normal. Lungs clear. Bones intact. No effusion."
THEIRS = "The cardiomediastinal silhouette is within normal limits. The lungs are clear."
OURS_BIG, THEIRS_BIG = "Cardiomegaly. Lungs clear. Bones intact.", "The heart is enlarged."


def judged(rows, **evidence):
    """Each row is a number of studies, their report, the active draft and the candidate's."""
    signed, active, candidate = zip(*(texts for n, *texts in rows for _ in range(n)), strict=True)
    studies = [CollectionStudy(str(n), str(n), "test", (), text) for n, text in enumerate(signed)]
    systems = {ACTIVE: System(active), CANDIDATE: System(candidate)}
    comparison = compare(systems, studies, language("en"), against=ACTIVE, resamples=100)
    abnormal = signed.count(OURS_BIG)
    verdict, reason = decide_verdict(
        Evidence(comparison, len(signed), abnormal, abnormal, **evidence)
    )
    return verdict, str(Message.decode(reason.encode()))


@pytest.mark.parametrize(
    ("rows", "changed", "verdict", "words"),
    [
        ([(5, OURS, THEIRS, OURS)], False, Verdict.BETTER, "0 edits per 100 words"),
        ([(4, OURS, THEIRS, OURS)], False, Verdict.UNDECIDED, "there were 4"),
        ([(9, OURS, OURS, THEIRS)], False, Verdict.WORSE, "more editing"),
        ([(5, OURS, OURS, THEIRS), (5, OURS, THEIRS, OURS)], False, Verdict.UNDECIDED, "apart"),
        ([(20, OURS, THEIRS, OURS), (10, OURS_BIG, THEIRS, OURS)], False, Verdict.WORSE, "same"),
        ([(20, OURS, THEIRS, OURS), (2, OURS_BIG, THEIRS_BIG, OURS)], True, Verdict.WORSE, "same"),
        (
            [
                (20, OURS, THEIRS, OURS),
                (30, OURS_BIG, THEIRS_BIG, OURS_BIG),
                (2, OURS_BIG, THEIRS_BIG, OURS),
            ],
            True,
            Verdict.WORSE,
            "misses more",
        ),
        (
            [
                (20, OURS, THEIRS, OURS),
                (3, OURS, THEIRS, OURS_BIG),
                (30, OURS_BIG, THEIRS, OURS_BIG),
            ],
            True,
            Verdict.WORSE,
            "false alarms",
        ),
        (
            [(20, OURS, THEIRS, OURS), (5, OURS_BIG, THEIRS, OURS_BIG)],
            True,
            Verdict.UNDECIDED,
            "only 5",
        ),
        (
            [(20, OURS, THEIRS, OURS), (30, OURS_BIG, THEIRS, OURS_BIG)],
            True,
            Verdict.BETTER,
            "less",
        ),
        ([(20, OURS, THEIRS, OURS), (1, OURS, THEIRS, "")], False, Verdict.WORSE, "no draft"),
    ],
)
def test_verdicts(rows, changed, verdict, words):
    given, reason = judged(rows, detection_changed=changed)
    assert given == verdict
    assert words in reason


def test_a_finding_that_can_no_longer_be_described_outweighs_any_wording():
    verdict, reason = judged([(20, OURS, THEIRS, OURS)], indescribable=("hiatal_hernia",))
    assert (verdict, "hiatal hernia" in reason) == (Verdict.WORSE, True)


def test_losing_one_finding_is_not_made_up_for_by_gaining_another():
    wet, bent = "Small effusion. Bones intact.", "Scoliosis. Lungs clear."
    rows = [(30, OURS_BIG, THEIRS_BIG, OURS_BIG), (3, wet, wet, OURS), (9, bent, THEIRS, bent)]
    assert judged(rows, detection_changed=True) == (
        Verdict.WORSE,
        "The new model finds effusion less often: 0 of 3, against 3.",
    )


def by_detection(old, new):
    """Judge equal wording, given each model's probabilities of effusion: 40 cases, 60 others."""
    records = [FindingRecord(name, 0.5, True, 0, None, 0, 0, rule_out=0.05) for name in GRAVE]
    truth = np.zeros((100, len(GRAVE)), np.int8)
    truth[:40, -1] = 1
    calls = (
        Calls.of(np.pad(np.repeat(*zip(*each, strict=True))[:, None], ((0, 0), (4, 0))), records)
        for each in (old, new)
    )
    detection = compare_detection(*calls, GRAVE, truth, np.arange(100))
    rows = [(9, OURS, THEIRS, THEIRS), (1, OURS_BIG, THEIRS_BIG, THEIRS_BIG)]
    return judged(rows, detection_changed=True, detection=detection)


@pytest.mark.parametrize(
    ("new", "verdict", "words"),
    [
        (
            [(0.9, 36), (0.2, 4), (0.01, 60)],
            Verdict.BETTER,
            "states 90 of 100 findings, against 50",
        ),
        ([(0.9, 37), (0.01, 3), (0.01, 60)], Verdict.WORSE, "deny 3 more of the 40 serious"),
        ([(0.9, 40), (0.9, 20), (0.01, 40)], Verdict.WORSE, "false alarms"),
        ([(0.9, 5), (0.2, 35), (0.01, 60)], Verdict.WORSE, "sees worse"),
        ([(0.9, 21), (0.2, 19), (0.01, 60)], Verdict.UNDECIDED, "apart"),
    ],
)
def test_stating_more_never_makes_up_for_more_wrong_normals(new, verdict, words):
    given, reason = by_detection([(0.9, 20), (0.2, 20), (0.01, 60)], new)
    assert (given, words in reason) == (verdict, True), reason


def test_with_nobody_held_out_there_is_no_verdict():
    assert decide_verdict(Evidence(None))[0] == Verdict.UNDECIDED
