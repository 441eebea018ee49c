"""Due dates of loans."""

LOAN_DAYS = 14
