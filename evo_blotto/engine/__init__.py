"""The loop and the pieces that any game can register on its toolbox."""
