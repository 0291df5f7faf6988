"""Reading a RIS export: a sheet with a department's reports, each under its accession number.

`sheet` finds the columns, `cells` and `dates` read their values, `text` and `signatures` take a
report's text apart, and `reports` puts the rows together.
"""
