"""A workspace that several stations use: a PostgreSQL database and a shared folder."""
