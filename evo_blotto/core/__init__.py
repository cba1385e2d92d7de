"""The nouns: a game and its abilities, an individual, a mixture, a piece and the toolbox."""
