"""Importing files into the workspace.

`paths.import_paths` takes what a user names, and `receiving.receive_instance` what comes over the
network. Both inspect and copy a file first, and only then add it to the database.
"""
