"""Who falls when, and how the ranks close."""
