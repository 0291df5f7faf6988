"""The standard codes of a report and its sections."""

REPORT = "18748-4"
"""LOINC: a diagnostic imaging report."""
CHEST_RADIOGRAPH = "30745-4"
"""LOINC: X-ray views of the chest, however many."""
SECTIONS = {
    "indication": "18785-6",
    "technique": "55111-9",
    "comparison": "55114-3",
    "findings": "59776-5",
    "impression": "19005-8",
    "communication": "73568-8",
    "addendum": "55107-7",
}
"""LOINC, as DICOM's context group 7001 lists them."""
