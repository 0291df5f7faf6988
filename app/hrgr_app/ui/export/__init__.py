"""The window's export commands and dialogs, and the layout of printed reports."""
