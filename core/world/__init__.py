"""Ground and obstacles: where units may stand, and how the group finds its way.

Walkers meet obstacles as outlines in the XY plane, so their points are (n, 2). Flyers' are (n, 3).
"""
