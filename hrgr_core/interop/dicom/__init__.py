"""Reports and annotations as DICOM objects."""
