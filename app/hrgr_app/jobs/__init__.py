"""The work that the window hands to other threads and to child processes."""
