"""Find what is broken or unsafe."""
