"""Which studies are for training, validation and testing."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from hrgr_core.datasets.collection import SPLITS, CollectionStudy
from hrgr_core.tables import Row
from hrgr_core.translation import tr

_OTHER_NAMES = {
    "training": "train",
    "dev": "val",
    "valid": "val",
    "validate": "val",
    "validation": "val",
    "testing": "test",
    "训练": "train",
    "训练集": "train",
    "验证": "val",
    "验证集": "val",
    "测试": "test",
    "测试集": "test",
}


def patient_split(patient: str) -> str:
    """Splits 7:1:2 by the patient alone, so that nobody moves when a collection grows."""
    tenth = int.from_bytes(hashlib.sha256(patient.encode()).digest()[:8]) % 10
    return "train" if tenth < 7 else "val" if tenth < 8 else "test"


def split_named(word: str) -> str:
    """Empty for a word that names none."""
    typed = unicodedata.normalize("NFKC", word).lower()
    return typed if typed in SPLITS else _OTHER_NAMES.get(typed, "")


def stated_split(row: Row) -> str:
    """The split that a row gives, or "" for none."""
    name = split_named(row["split"])
    if row["split"] and not name:
        raise row.error(tr("has the split {}; use train, val or test").format(repr(row["split"])))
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
        warnings.append(
            tr("Studies without a split, which were given one by patient: {}.").format(unstated)
        )
    splits = defaultdict(set)
    for study in studies:
        if study.split:
            splits[study.patient].add(study.split)
    if leaked := sum(len(names) > 1 for names in splits.values()):
        warnings.append(
            tr("Patients in more than one split, which flatters the scores: {}.").format(leaked)
        )
    return warnings
