"""The images of a study, side by side, with the tools to read them."""
