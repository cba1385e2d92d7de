"""A tournament in words, and its page."""
