"""The engine's model and rules. Nothing here knows pytest, a suite or the network."""
