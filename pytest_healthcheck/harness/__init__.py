"""The suite for a Claude Code project's set-up."""
