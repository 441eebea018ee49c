"""Judges a fleet's evidence."""
