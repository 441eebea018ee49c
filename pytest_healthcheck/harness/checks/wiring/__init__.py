"""What fails silently in Claude Code."""
