"""Commands for whoever works on the project. They are not in the wheel."""
