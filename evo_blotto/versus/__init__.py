"""Playing strategies against each other outside a run: single matches, and tournaments."""
