"""Loading DICOM images with pydicom. `hrgr_core.interop` writes and sends DICOM."""
