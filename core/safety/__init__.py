"""Make Safe: the least edits that bring a formation within its limits."""
