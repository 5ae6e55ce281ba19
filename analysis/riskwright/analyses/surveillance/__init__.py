"""When events come, and who is still at risk."""
