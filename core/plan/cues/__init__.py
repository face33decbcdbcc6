"""The cues: their slots, their place in time, and the morph into each."""
