"""Judges a site's evidence."""
