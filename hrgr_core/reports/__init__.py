"""Help with writing a report: its impression, its routine sections, and checks before signing."""
