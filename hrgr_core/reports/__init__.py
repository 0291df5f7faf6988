"""The radiology report: its document, the edits to it, its impression and its checks."""
