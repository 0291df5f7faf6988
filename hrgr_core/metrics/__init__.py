"""Text and finding scores."""
