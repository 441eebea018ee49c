"""The pytest entry point: options and activation."""
