"""Carry out a list of orders.

Each order gives legs, and a `Commander` joins them. An `OrderRunner` runs the commanders of
all formations that name each other in the order of time, so that none needs another's future.
"""
