"""The words by which people label rows and columns."""

import re

NOT_TROOPS = re.compile(
    r"(\w+[ _.])?(id|#|no\.?|nr\.?)|number|index|row|entry|time ?stamp|time|date|year|round|age|"
    r"(total|sum)\b.*|score|points|rank|place|wins|ties|losses|reserves?|spare|"
    r".*\b(unused|unspent|remaining|left ?over|(soldiers|troops|budget) left)\b.*",
    re.IGNORECASE,
)
NAME = re.compile(
    r".*(\b|_)(name|entrant|player|team|author|user|username|nickname|alias|handle|pseudonym)s?"
    r"(\b|_).*",
    re.IGNORECASE,
)
PART_OF_NAME = re.compile(r"(first|last|given|family|sur|fore)[ _]?name", re.IGNORECASE)
_BATTLES = r"castle|battle|battlefield|field|front|tower|hill|region|state"
BATTLE = re.compile(rf"({_BATTLES}|b|c)s?[ _#]*\d*", re.IGNORECASE)
_MENTIONS_BATTLE = re.compile(rf"(?<![a-z])({_BATTLES})s?(?![a-z])", re.IGNORECASE)
TROOPS = re.compile(r"soldiers|troops|allocation|units|sent|amount|count|value", re.IGNORECASE)
TOTAL = re.compile(r"(total|sum)\b.*", re.IGNORECASE)
#: Columns that identify a person, and that are not meant for others to see.
PRIVATE = re.compile(r".*(e-?mail|address|phone|(\b|_)(id|number|no|nr)(\b|_)).*", re.IGNORECASE)
CONFIDENTIAL = re.compile(
    r".*\b(private|confidential|secret|hidden|internal|unpublished|real|legal|"
    r"not|never|only|\w+n['\u2019]t)\b.*",
    re.IGNORECASE,
)
COMMENT = re.compile(
    r".*(comment|note|why|reason|explain|explanation|remark|strategy|describe|time|date|when).*",
    re.IGNORECASE,
)
ENTRANT = re.compile(
    r"(name|team|player|entry|entrant|student|group|strategy|p)s?[ _#]*\d*", re.IGNORECASE
)

_STATISTICS = (
    r"totals?|subtotals?|sums?|averages?|avg|means?|medians?|mode|st\w*\.? ?dev\w*|std|sd|variance|"
    r"count|share|min|max|minimum|maximum|lowest|highest|quartile|percentile|"
    r"keskiarvo|medelvärde|gennemsnit|średnia|среднее|"
    r"durchschnitt|mittelwert|summe|gesamt|moyenne|médiane|promedio|media|média|mediana|"
    r"gemiddelde"
)
_WORTHS = r"points?|pts|vps?|values?|weights?|worths?|prizes?|punkte|wert|valeur|valor|puntos"
_HEADINGS = (
    r"names?|entrants?|players?|teams?|castles?|battles?|battlefields?|soldiers|troops|budget"
)
_FILLERS = (
    r"the|of|all|per|each|by|for|in|class|field|group|overall|grand|column|entries|entry|round|"
    r"section|victory|allocation|rounded|number|\d+|\w"
)
STATISTIC = re.compile(rf"\b({_STATISTICS})\b", re.IGNORECASE)
WORTH = re.compile(rf"\b({_WORTHS})\b", re.IGNORECASE)
#: Any word that says a row may be no entry.
TELLING = re.compile(rf"\b({_STATISTICS}|{_WORTHS}|{_HEADINGS})\b", re.IGNORECASE)
_HEADING = re.compile(rf"({_HEADINGS}):?", re.IGNORECASE)
_PLAIN_WORD = re.compile(rf"\b({_STATISTICS}|{_WORTHS}|{_HEADINGS}|{_FILLERS})\b", re.IGNORECASE)
#: People have these for names.
ALSO_A_NAME = re.compile(r"\W*(max|min)\b.*", re.IGNORECASE)


def names_a_battle(heading: str) -> bool:
    """True of "castle1", of "Soldiers for castle 1", and of a bare "1"."""
    return bool(BATTLE.fullmatch(heading) or _MENTIONS_BATTLE.search(heading)) or heading.isdigit()


def is_battle_column(heading: str) -> bool:
    """True of "Castle" and "castle_id", under which stands which battle a row is about."""
    return bool(
        re.fullmatch(rf"({_BATTLES})([ _]?(id|no\.?|number|name|#))?", heading, re.IGNORECASE)
    )


def names_nobody(label: str) -> bool:
    """True of "Class average", and false of "Average Joe"."""
    return not re.search(r"\w", _PLAIN_WORD.sub("", label))


def means_statistic(label: str) -> bool:
    return (
        bool(STATISTIC.search(label)) and names_nobody(label) and not ALSO_A_NAME.fullmatch(label)
    )


def means_worth(label: str) -> bool:
    return bool(WORTH.search(label)) and names_nobody(label)


def means_heading(label: str) -> bool:
    return bool(_HEADING.fullmatch(label))
