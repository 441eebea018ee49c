"""The security dimension: a passive look, with GET requests only."""
