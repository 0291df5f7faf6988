"""The widgets that show and edit a report document. They hold no report state of their own."""
