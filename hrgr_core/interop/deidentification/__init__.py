"""Masking whatever is not known to be report language, in text that leaves the workspace."""
