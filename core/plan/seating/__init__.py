"""Who stands where in each cue."""
