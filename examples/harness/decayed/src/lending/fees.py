"""Late fees."""

CENTS_A_DAY = 25
