"""The plain data that the stages pass on: snapshots, signals, sources, slots and poses."""
