"""All that knows pytest: collection, outcomes, xdist and the reporter's hooks."""
