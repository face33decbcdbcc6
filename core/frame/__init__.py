"""Stage 2, the frame: where every unit's slot is, as a pure function of time.

Input: a `Plan` and a frame.
Output: `Poses` in the world, after the cue's behaviors, the morph, the formation's behaviors and
the route.
"""
