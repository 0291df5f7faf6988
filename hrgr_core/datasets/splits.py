"""Which studies are for training, validation and testing."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from hrgr_core.datasets.collection import SPLITS, CollectionStudy
from hrgr_core.tables import Row

_OTHER_NAMES = {
    "training": "train",
    "dev": "val",
    "valid": "val",
    "validate": "val",
    "validation": "val",
    "testing": "test",
}


def patient_split(patient: str) -> str:
    """Splits 7:1:2 by the patient alone, so that nobody moves when a collection grows."""
    tenth = int.from_bytes(hashlib.sha256(patient.encode()).digest()[:8]) % 10
    return "train" if tenth < 7 else "val" if tenth < 8 else "test"


def stated_split(row: Row) -> str:
    """The split that a row gives, or "" for none."""
    typed = unicodedata.normalize("NFKC", row["split"]).lower()
    name = _OTHER_NAMES.get(typed, typed)
    if name and name not in SPLITS:
        raise row.error(f"has the split {row['split']!r}; use train, val or test")
    return name


def complete_splits(studies: Sequence[CollectionStudy]) -> list[CollectionStudy]:
    """Puts each study without a split beside its patient's others."""
    stated = {study.patient: study.split for study in studies if study.split}
    return [
        replace(study, split=stated.get(study.patient) or patient_split(study.patient))
        if not study.split
        else study
        for study in studies
    ]


def split_warnings(studies: Sequence[CollectionStudy]) -> list[str]:
    """What is doubtful about the splits as the collection states them."""
    warnings = []
    unstated = sum(not study.split for study in studies)
    if 0 < unstated < len(studies):
        warnings.append(f"Studies without a split, which were given one by patient: {unstated}.")
    splits = defaultdict(set)
    for study in studies:
        if study.split:
            splits[study.patient].add(study.split)
    if leaked := sum(len(names) > 1 for names in splits.values()):
        warnings.append(f"Patients in more than one split, which flatters the scores: {leaked}.")
    return warnings
