"""De-identification of the text and images that leave the workspace."""
