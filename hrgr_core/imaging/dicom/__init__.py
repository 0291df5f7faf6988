"""Reading DICOM images and discs, with pydicom. `hrgr_core.interop` writes and sends DICOM."""
