"""What the tanks experiments share."""

from evo_blotto.games.tanks.pictures import paths


def where_they_went(run, size):
    """The report's picture of the tanks' paths, with those as pixels. As curves they take megabytes."""
    picture = paths(run, run.game.rules)[0]

    def draw(figure):
        picture.draw(figure)
        for axes in figure.axes:
            for artist in [*axes.lines, *axes.collections]:
                artist.set_rasterized(True)

    return picture._replace(draw=draw, size=size)
