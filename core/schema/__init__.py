"""How a setting and a kind are declared and checked."""
