"""Remote nodes, the connections to them, and the DICOM network services: DIMSE and DICOMweb."""
