"""A run's verdict and report, and runs side by side."""
