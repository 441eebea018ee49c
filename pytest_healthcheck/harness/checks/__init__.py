"""Judges a harness's evidence."""
