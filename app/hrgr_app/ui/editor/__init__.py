"""The report: its editors, their marks, and the panel around them."""
