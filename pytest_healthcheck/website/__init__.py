"""The suite for a website."""
