"""Training and fine-tuning: one loop, and the stages that run on it."""
