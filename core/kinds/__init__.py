"""The layouts, behaviors, routes and orders. The stages know them only through the registry."""

# Importing these declares them.
from . import behaviors, layouts, orders, routes

__all__ = ["behaviors", "layouts", "orders", "routes"]
