"""The starter's English and Chinese drafts of the same studies: do they state the same findings?

    python -m benchmarks.chinese_drafts IU_XRAY_FOLDER [--split test]

Each draft is read by the labeller of its own language.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.figures import at_least, at_most, report
from hrgr_core.datasets.loading import read_collection
from hrgr_core.drafts import Draft, Source
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.reports.checks import contradictions_in
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.templates.multilingual import library_in_language
from hrgr_resources import STARTER_MODEL

MIN_AGREEMENT = 95
ENGLISH, CHINESE = language("en"), language("zh")


def stated(draft: Draft) -> frozenset[str]:
    written_in = language(draft.language)
    return stated_findings(written_in.join(s.text for s in draft.sentences), written_in)


def is_sound(draft: Draft) -> bool:
    """Return whether a draft is of Chinese templates alone, and has no contradiction."""
    sentences = draft.sentences
    if any(s.source is Source.GENERATED or language_of(s.text) is not CHINESE for s in sentences):
        return False
    return not contradictions_in({"findings": SourcedText.from_draft(draft).text}, CHINESE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--cache", type=Path, help="for image features")
    parser.add_argument("--limit", type=int, help="only the first so many studies")
    options = parser.parse_args()
    drafter = Drafter(load_model(STARTER_MODEL), options.cache)
    own = drafter.model.action_space.library
    drafter.use_library(library_in_language(own, CHINESE), [own])
    pairs = []
    for study in read_collection(options.collection).split(options.split)[: options.limit]:
        examination = drafter.examiner.examine([image.path for image in study.images])
        pairs.append([drafter.write(examination, None, each) for each in (ENGLISH, CHINESE)])
    agreement = sum(stated(english) == stated(chinese) for english, chinese in pairs) / len(pairs)
    unsound = sum(not is_sound(chinese) for _, chinese in pairs)
    abnormal = sum(bool(stated(english)) for english, _ in pairs)
    print(f"{len(pairs)} {options.split} studies; the English draft states a finding in {abnormal}")
    return report(
        [
            at_least("The same findings in both languages", 100 * agreement, MIN_AGREEMENT, "%"),
            at_most(
                "Chinese drafts with other text than templates, or a contradiction", unsound, 0
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
