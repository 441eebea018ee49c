"""Every output format, each a function of one Report."""
