"""The window's side of a department: connections, the PACS search and the outbox."""
