"""`hrgr doctor`: what this computer has of all that the app needs. It changes nothing.

It must run where the app does not, so whatever may fail to load is imported late or in a child.
Its texts are for the command line, and so in English.
"""
