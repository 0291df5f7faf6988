"""How long new text may be. What a workspace has stored opens whole, however long it is."""

MAX_SECTION_CHARACTERS = 20_000
"""Of a section or an addendum in the editor: about seven pages."""
MAX_REPORT_CHARACTERS = 100_000
"""Of a whole report that comes as one text, or from a collection."""
