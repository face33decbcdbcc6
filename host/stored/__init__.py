"""What Muster keeps in a .blend file, and edits to it."""
