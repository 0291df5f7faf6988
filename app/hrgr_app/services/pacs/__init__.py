"""Retrieving and receiving studies from a PACS, and sending signed reports to it and to a RIS."""
