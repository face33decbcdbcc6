"""Turn a live formation into data that plays without Muster."""
