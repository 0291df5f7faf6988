"""`hrgr doctor`: checks, without changing anything, that this computer has what the app needs.

It must run where the app does not, so whatever may fail to load is imported late or in a child
process. Its texts are for the command line, and so in English.
"""
