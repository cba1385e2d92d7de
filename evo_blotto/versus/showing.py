"""Showing one match of a user's game to the caller of `play`."""

from evo_blotto.report.notebook_bar import in_notebook
from evo_blotto.report.showing import Replays
from evo_blotto.views.flipbook import Flipbook
from evo_blotto.wording import counted


def present(book: Flipbook) -> None:
    if in_notebook():
        from IPython.display import display

        display(Replays([book._replace(title="The match")]))
        return
    texts = [frame for frame in book.frames.values() if isinstance(frame, str)]
    pictures = len(book.frames) - len(texts)
    if pictures:
        texts.append(f"The match has {counted(pictures, 'picture')}, which a notebook would show.")
    if book.caption:
        texts.append(book.caption)
    has_long_frames = any("\n" in text for text in texts)
    print(*texts, sep="\n\n" if has_long_frames else "\n")
