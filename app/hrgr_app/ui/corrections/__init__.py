"""The dialogs for moving, removing and reinstating a study, and for its audit trail."""
