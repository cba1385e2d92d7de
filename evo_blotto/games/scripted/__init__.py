"""What the two kinds of a user's game share: calling `play`, and measuring without much play."""
