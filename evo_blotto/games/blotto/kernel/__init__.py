"""Fighting wars: the compiled rules, and what prepares allocations for them."""
