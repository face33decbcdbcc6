"""The layouts, behaviors and routes. The stages know them only through the registry."""

# Importing these declares them.
from . import behaviors, layouts, routes

__all__ = ["behaviors", "layouts", "routes"]
