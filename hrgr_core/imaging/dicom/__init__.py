"""Reading DICOM images and discs, with pydicom. `hrgr_core.exchange` writes and sends DICOM."""
