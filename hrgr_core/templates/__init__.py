"""The template library: the sentences that the agent retrieves, and how a site curates them.

A template is a group of wordings with one meaning, so the code also calls it a group. Its leading
wording is the one that drafts use, and the others are its variants.
"""
