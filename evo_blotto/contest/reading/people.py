"""This module finds the columns that say whose an entry is, and what of those may be published."""

import re
import shlex
from collections import Counter
from statistics import median

from evo_blotto.contest.field import ADDRESS, EVERYTHING, NOBODY, TELEPHONE, Absent, Identity, plain
from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import count_numbers, has_words
from evo_blotto.contest.reading.layout import Layout
from evo_blotto.contest.reading.rows import NO_ENTRIES
from evo_blotto.contest.reading.table import cell_at, columns_named, joined, sampled
from evo_blotto.settings import InputError

#: A name has at most about this many words.
MOST_WORDS = 4


class NameColumns:
    """It holds a sample of the columns beside the troops, and finds the names among them."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        rows = sampled(layout.table.rows[layout.header + 1 :])
        rows = [row for row in rows if count_numbers([cell_at(row, at) for at in layout.troops])]
        lengths = Counter(map(len, rows))
        self.width = max(len(layout.headings), max(lengths, key=lengths.__getitem__, default=0))
        others = set(range(self.width)) - {*layout.troops, layout.table.list_column}
        self.headings = {column: cell_at(layout.headings, column) for column in sorted(others)}
        self.cells = {column: [cell_at(row, column) for row in rows] for column in self.headings}
        self.addresses = [column for column in self.cells if self._holds_addresses(column)]
        self.private = self.addresses + self._headed(labels.PRIVATE)
        #: Each is one column, or those of a first and a last name. The likeliest comes first.
        self.choices = self._choices()
        self.names = self.choices[0] if self.choices else []

    def _headed(self, pattern: re.Pattern[str]) -> list[int]:
        return [column for column in self.headings if pattern.fullmatch(self.headings[column])]

    def _holds_addresses(self, column: int) -> bool:
        """A column of names is none, however many people have typed an address there."""
        filled = [cell for cell in self.cells[column] if not NOBODY.fullmatch(cell)]
        count = sum(bool(ADDRESS.fullmatch(cell)) for cell in filled)
        if column in self._headed(labels.NAME) and column not in self._headed(labels.PRIVATE):
            return count == len(filled) > 0
        return 2 * count > len(filled) or (count > 0 and column in self._headed(labels.PRIVATE))

    def _choices(self) -> list[list[int]]:
        table = self.layout.table
        start = table.list_column if table.list_column >= 0 else min(self.layout.troops)
        words = {column: list(filter(has_words, cells)) for column, cells in self.cells.items()}
        wordy = [at for at in words if 2 * len(words[at]) >= len(self.cells[at]) > 0]
        # After the troops come comments and scores, unless each row has words of its own there.
        unheaded = [at for at in wordy if not self.headings[at] and self._could_be_names(at)]
        likely = sorted(
            {*unheaded, *self.addresses, *(column for column in wordy if column < start)}
        )
        likely.sort(key=lambda column: len(set(words[column])) == 1)
        likely = sorted(self._headed(labels.NAME) + likely, key=self.private.__contains__)
        if not likely:
            return []
        best = likely[:1]
        if len(self._headed(labels.PART_OF_NAME)) == 2:
            best = self._headed(labels.PART_OF_NAME)
        elif len(set(words[best[0]])) == 1 and not self.layout.headings:  # As in "Team 1 9 2 3".
            best += [at for at in self.cells if best[0] < at < min(self.layout.troops)][-1:]
            best = best if count_numbers(self.cells[best[-1]]) else best[:1]
        # A form's question for a name to show is often optional, so few may have answered it.
        answered = [at for at in words if words[at] and (self.headings[at] or at in wordy)]
        rivals = self._headed(labels.NAME) + list(filter(self._could_be_names, answered))
        return [best, *([at] for at in dict.fromkeys(rivals) if at not in best + self.private)]

    def _could_be_names(self, column: int) -> bool:
        """This is false of a class, which many share, and of comments and dates."""
        filled = list(filter(None, self.cells[column]))
        most_differ = len({re.sub(r"[\d.,]", "", cell) for cell in filled}) > 0.7 * len(filled)
        are_short = median(len(cell.split()) for cell in filled) <= MOST_WORDS
        are_dates = all(re.search(r"\d[:/-]\d", cell) for cell in filled)
        is_a_comment = column in self._headed(labels.COMMENT)
        return most_differ and are_short and not are_dates and not is_a_comment

    def named(self, option: str, text: str) -> list[int]:
        """Return the columns that the user gives with --names or --id."""
        if text.strip().lower() == "none":
            return []
        troops = self.layout.troops
        headings = self.layout.headings or self.layout.table.column_names
        columns = columns_named(option, text, headings, self.width, troops)
        if not set(columns) <= set(self.cells):
            raise InputError(f"{option} {text} names a column of troops")
        return columns

    def as_option(self, columns: list[int]) -> str:
        headings = [self.headings[column] for column in columns]
        if all(headings) and all(self.layout.headings.count(each) == 1 for each in headings):
            return shlex.quote(",".join(headings))
        return ",".join(str(column + 1) for column in columns)

    def unsettled(self) -> list[str]:
        """Return a value of --names for each choice, unless it is clear which is for the public."""
        is_confidential = not set(self.names).isdisjoint(self._headed(labels.CONFIDENTIAL))
        is_clear = len(self.choices) < 2 and not is_confidential
        return [] if is_clear else list(map(self.as_option, self.choices))

    def withheld(self, columns: list[int], are_given: bool) -> list[re.Pattern[str]]:
        """Return the patterns for what the page must not show of the names in these columns."""
        is_private = not set(columns).isdisjoint(self.private)
        if is_private and not are_given:
            return [EVERYTHING]
        patterns = [ADDRESS] if set(columns).isdisjoint(self.addresses) else []
        cells = [cell for column in columns for cell in self.cells[column]]
        are_numbers = 2 * sum(bool(TELEPHONE.fullmatch(cell)) for cell in cells) > len(cells)
        return patterns if is_private or are_numbers else [*patterns, TELEPHONE]

    def absent(self, reasons: dict[int, str], names: list[int]) -> list[Absent]:
        """List each row that was left out and may be somebody's."""
        absent = []
        for index, reason in sorted(reasons.items()):
            cells = self.layout.table.rows[index]
            name = joined(cells, names)
            is_a_note = name == " ".join(cells).strip() and len(name.split()) > MOST_WORDS
            # A separator too many or too few may have moved a private cell under the names.
            is_shifted = any(cells[self.width :]) or (reason.startswith("too short") and any(names))
            if not reason.startswith(NO_ENTRIES):
                name = "" if is_a_note or is_shifted else name
                absent.append(Absent(self.layout.table.first + index, name, reason))
        return absent

    def identities(self, given: list[int], names: list[int]) -> list[Identity]:
        """Return the column that is given, or else the names, the addresses and any ids."""
        # Ids that only count the rows, as a form's do, are no person's.
        ids = [[at] for at in dict.fromkeys(self.private) if not _counts_up(self.cells[at])]
        choices = [names] if names else self.choices
        choices = [given] if given else choices + [each for each in ids if each not in choices]
        table = self.layout.table
        found = []
        for columns in choices:
            # In a column of addresses that we chose, anything else is nobody.
            is_text = given or not set(columns) <= set(self.addresses)
            people = {}
            for number, row in enumerate(table.rows, table.first):
                text = joined(row, columns)
                is_somebody = not NOBODY.fullmatch(text) and (is_text or ADDRESS.search(text))
                people[number] = plain(text) if is_somebody else ""
            found.append(Identity(self.as_option(columns), people))
        return found


def _counts_up(cells: list[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 6]
    return len(numbers) == len(cells) and numbers == sorted(set(numbers)) and numbers[0] < 2
