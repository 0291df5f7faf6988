"""The Training page: fine-tuning, its verdicts, and the workspace's models."""
