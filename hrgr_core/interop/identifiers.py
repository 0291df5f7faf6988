"""Identifiers in exported reports: LOINC codes, and derived UIDs and IDs.

A derived identifier depends only on what it names, so exporting twice makes no duplicate.
"""

import base64
import hashlib
import json
import re
from uuid import UUID, uuid5

_NAMESPACE = UUID("6f1d0c5e-8a47-4b0e-9d53-2c7be1a4f930")
# Leading zeros break the standard, but equipment writes them and archives file studies under them.
_UID = re.compile(r"(?=.{3,64}\Z)[0-9]+(\.[0-9]+)+")

LOINC_REPORT = "18748-4"
"""The code of a diagnostic imaging report."""
LOINC_CHEST_RADIOGRAPH = "30745-4"
"""The code of a chest radiograph with any number of views."""
LOINC_SECTIONS = {
    "indication": "18785-6",
    "technique": "55111-9",
    "comparison": "55114-3",
    "findings": "59776-5",
    "impression": "19005-8",
    "communication": "73568-8",
    "addendum": "55107-7",
}
"""The code of each kind of section, from DICOM's context group 7001."""


def derived_uid(*parts: str) -> str:
    """Return the DICOM UID for these parts, under the root 2.25, which needs no registration."""
    return f"2.25.{uuid5(_NAMESPACE, json.dumps(parts)).int}"


def short_id(*parts: str) -> str:
    """Return an ID of 20 letters and digits for these parts.

    That is the most that an HL7 message control ID holds.
    """
    return base64.b32encode(hashlib.sha256(json.dumps(parts).encode()).digest()).decode()[:20]


def is_uid(text: str) -> bool:
    """Return whether the text can be used as a DICOM UID."""
    return _UID.fullmatch(text) is not None
