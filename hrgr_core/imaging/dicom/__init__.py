"""Loading DICOM images and disc indexes with pydicom.

`hrgr_core.interop` writes and sends DICOM.
"""
