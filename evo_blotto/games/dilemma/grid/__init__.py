"""On the grid, players meet each other and copy each other's strategies."""
