"""This package has the compiled rules of a war, and prepares allocations for them."""
