"""This package makes plots and pages."""
