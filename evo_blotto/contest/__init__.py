"""Real contests: reading a field of entries, ranking it, and finding the best reply to it."""
