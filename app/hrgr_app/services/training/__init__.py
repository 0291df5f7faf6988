"""Fine-tuning a workspace's model: its examples, its runs and their results."""
