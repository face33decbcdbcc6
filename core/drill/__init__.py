"""A formation in the terms of those who march it: a venue, sets, counts and legs."""
