"""Talking to a PACS over DICOM, and to a RIS over MLLP."""
