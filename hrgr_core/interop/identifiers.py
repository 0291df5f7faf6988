"""Identifiers that follow from what they name, so that making one twice gives the same."""

import base64
import hashlib
import json
import re
from uuid import UUID, uuid5

# MERGED identifiers: Identifiers that follow from what they name, so that making one twice gives the same.
_NAMESPACE = UUID("6f1d0c5e-8a47-4b0e-9d53-2c7be1a4f930")
# Leading zeros break the standard, but equipment writes them and archives file studies under them.
_UID = re.compile(r"(?=.{3,64}\Z)[0-9]+(\.[0-9]+)+")


def derived_uid(*parts: str) -> str:
    """Under the root 2.25, which belongs to UUIDs and needs no registration."""
    return f"2.25.{uuid5(_NAMESPACE, json.dumps(parts)).int}"


def short_id(*parts: str) -> str:
    """20 letters and digits, which is the most that an HL7 message control ID holds."""
    return base64.b32encode(hashlib.sha256(json.dumps(parts).encode()).digest()).decode()[:20]


def is_uid(text: str) -> bool:
    return _UID.fullmatch(text) is not None


# MERGED codes: The standard codes of a report and its sections.
LOINC_REPORT = "18748-4"
"""LOINC: a diagnostic imaging report."""
LOINC_CHEST_RADIOGRAPH = "30745-4"
"""LOINC: X-ray views of the chest, however many."""
LOINC_SECTIONS = {
    "indication": "18785-6",
    "technique": "55111-9",
    "comparison": "55114-3",
    "findings": "59776-5",
    "impression": "19005-8",
    "communication": "73568-8",
    "addendum": "55107-7",
}
"""LOINC, as DICOM's context group 7001 lists them."""
