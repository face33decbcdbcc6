"""Stage 1, the plan: what holds for the whole animation.

Input: a `Snapshot`, and the results that were saved with it.
Output: a `Plan`: the anchor's course, and for each cue its frames, its slots and who stands where.
"""
