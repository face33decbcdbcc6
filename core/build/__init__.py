"""Build a plan. It comes after the frame stage, because some passes look at frames."""
