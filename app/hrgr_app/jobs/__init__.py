"""Background threads and the client of the model process."""
