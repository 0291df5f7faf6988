"""File formats and safe file handling: text, tables, XML, archives and atomic writes."""
