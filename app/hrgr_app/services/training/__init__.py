"""Fine-tuning a workspace's model, and keeping the models that come of it."""
