"""The retrieve-or-generate agent and its decoding."""
