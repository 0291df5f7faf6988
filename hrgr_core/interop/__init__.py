"""Reports and studies in the formats and protocols of a department."""
