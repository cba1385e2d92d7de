"""Measures that mean the same in every generation and every run, unlike fitness."""
