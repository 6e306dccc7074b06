"""Which ops some models use, whether they would load, and what they cost."""
