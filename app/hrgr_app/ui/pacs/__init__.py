"""The window's side of PACS and RIS: connections, searching and retrieving, and the outbox."""
