"""The stages of training, each resumable."""
