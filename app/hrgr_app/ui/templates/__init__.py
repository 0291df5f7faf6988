"""The Templates page, and the window's copy of the template library."""
