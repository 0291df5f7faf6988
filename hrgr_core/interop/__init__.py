"""Exchange with other systems: DICOM, HL7 v2, FHIR, and de-identification for research."""
