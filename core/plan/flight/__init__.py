"""What aircraft add to a plan: pads, layers, and places to hover."""
