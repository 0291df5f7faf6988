"""Moving and removing studies, and their audit trail, in the window."""
