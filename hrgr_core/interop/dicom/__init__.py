"""Reports and annotations as DICOM instances."""
