"""Reads a harness's files into frozen evidence."""
