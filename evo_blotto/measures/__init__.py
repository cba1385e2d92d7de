"""What the report asks of a run: one file for each measure, and their registry."""
