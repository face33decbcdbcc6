"""The ways that the anchors take through the world."""
