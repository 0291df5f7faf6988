"""Annotations, earlier studies and the evidence overlay."""
