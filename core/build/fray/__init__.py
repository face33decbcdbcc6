"""Melees and routs. They are run step by step from the slots, for all sides together."""
