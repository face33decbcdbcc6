"""The stage after the motion.

Input: `WorldPoses` and the units' models.
Output: Blender data: points, the instancer, copies of models, and keys.
"""
