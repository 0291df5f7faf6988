"""Scores of drafts, the baselines beside them, and the decision to promote a model."""
