"""Annotations on images."""
