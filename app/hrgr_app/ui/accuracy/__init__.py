"""The Accuracy page, which compares first drafts with the reports that were signed."""
