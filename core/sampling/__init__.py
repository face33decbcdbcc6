"""Spread exactly N points evenly over lines, areas and volumes."""
