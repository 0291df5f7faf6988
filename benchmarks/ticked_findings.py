"""Drafts with each study's true findings ticked: do they state those, and nothing against them?

    python -m benchmarks.ticked_findings IU_XRAY_FOLDER [--out DRAFTS.jsonl]

The drafts are read back by the labeller that also steers them, so `--out` keeps them for a scorer
that is independent of it.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.figures import at_least, at_most, report
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation.baselines import as_system, studies_with_findings
from hrgr_core.evaluation.findings import FindingStatistics
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.problems import ProblemKind
from hrgr_resources import STARTER_MODEL

MIN_F1 = 0.95


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--cache", type=Path, help="for image features")
    parser.add_argument("--out", type=Path, help="for the drafts, as JSON lines")
    options = parser.parse_args()
    drafter = Drafter(load_model(STARTER_MODEL), options.cache)
    language, names = drafter.model.action_space.language, drafter.model.action_space.findings
    studies = studies_with_findings(read_collection(options.collection), options.split, language)
    truth = [study.coded_findings or frozenset() for study in studies]
    drafts = [
        drafter.draft([image.path for image in study.images], ticked)
        for study, ticked in zip(studies, truth, strict=True)
    ]
    texts = as_system(drafts, language).texts
    if options.out:
        lines = (
            json.dumps({"study": study.id, "findings": text}) + "\n"
            for study, text in zip(studies, texts, strict=True)
        )
        options.out.write_text("".join(lines), encoding="utf-8")
    stated = [stated_findings(text, language) for text in texts]
    f1 = FindingStatistics(stated, truth, names).scores()["finding_f1"]
    checked = (check_report({"findings": text}, language, has_prior=False) for text in texts)
    contradicting = sum(any(p.kind == ProblemKind.CONTRADICTION for p in each) for each in checked)
    return report(
        [
            at_least(f"Finding F1 on {len(studies)} studies", f1, MIN_F1),
            at_most("Drafts that contradict themselves", contradicting, 0),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
