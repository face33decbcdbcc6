"""Edits that change many stored settings at once. The verbs call them."""
