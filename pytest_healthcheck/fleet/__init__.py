"""The suite for the agents in an AGET registry."""
