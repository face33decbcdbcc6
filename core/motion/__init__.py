"""Stage 3, the motion: all that depends on earlier frames. `player.py` is the way in.

Input: the frame stage's poses, in fixed steps.
Output: `WorldPoses`, after steering, the ground, facing, and each unit's model and walk.
"""
