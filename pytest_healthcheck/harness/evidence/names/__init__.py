"""Whether the functions, classes, tables, flags and variables that a harness names still exist."""
