"""Units that chase their slots, and keep clear of each other and of obstacles.

Positions here are (n, 2) for walkers and (n, 3) for flyers, stored column by column.
"""
