import pytest

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.evaluation.comparison import System, compare
from hrgr_core.evaluation.promotion import ACTIVE, CANDIDATE, Evidence, Verdict, decide_verdict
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


def test_with_nobody_held_out_there_is_no_verdict():
    assert decide_verdict(Evidence(None))[0] == Verdict.UNDECIDED
