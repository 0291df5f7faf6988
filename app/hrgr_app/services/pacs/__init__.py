"""Studies in from a PACS, and signed reports out to it and to a RIS."""
