"""These are the English words by which people label rows and columns."""

import re
from functools import partial

_pattern: partial[re.Pattern[str]] = partial(re.compile, flags=re.IGNORECASE)

_BATTLES = "castle|battle|battlefield|field|front|tower|hill|region|state|zone|district|territory"
#: Headings such as "castle1", "B2", "Soldiers for castle 1" and a bare "1".
BATTLE = _pattern(rf"[bc]?[ _#]*\d+|(.*[^a-z])?({_BATTLES})s?([^a-z].*)?")
#: Under such a heading stands which battle a row is about.
WHICH_BATTLE = _pattern(rf"({_BATTLES})([ _]?(id|no\.?|number|name|#))?")
TROOPS = _pattern(r"soldiers|troops|allocation|units|sent|amount|count|value")
NOT_TROOPS = _pattern(
    r"(\w+[ _.])?(id|#|no\.?|nr\.?)|number|index|row|entry|time ?stamp|time|date|year|round|age|"
    r"(total|sum)\b.*|score|points|rank|place|wins|ties|draws|losses|reserves?|spare|"
    r".*\b(unused|unspent|remaining|left ?over|(soldiers|troops|budget) left)\b.*"
)
_PEOPLE = "name|entrant|player|team|author|user|username|nickname|alias|handle|pseudonym"
NAME = _pattern(rf".*(\b|_)({_PEOPLE})s?(\b|_).*")
PART_OF_NAME = _pattern(r"(first|last|given|family|sur|fore)[ _]?name")
#: Columns that identify a person, and that are not meant for others to see.
PRIVATE = _pattern(r".*(e-?mail|address|phone|(\b|_)(id|number|no|nr)(\b|_)).*")
CONFIDENTIAL = _pattern(
    r".*\b(private|confidential|secret|hidden|internal|unpublished|real|legal|"
    r"not|never|only|\w+n['\u2019]t)\b.*"
)
COMMENT = _pattern(
    r".*(comment|note|why|reason|explain|explanation|remark|strategy|describe|time|date|when).*"
)


def _label(words: str) -> re.Pattern[str]:
    """The pattern matches "Class average", and not "Average Joe"."""
    filler = rf"(the|of|all|per|by|in|class|group|overall|grand|victory|entries|{_BATTLES}|\d+|\w)"
    return _pattern(rf"\W*({filler}\W+){{0,3}}({words})s?(\W+{filler}){{0,3}}\W*")


#: By statistic, the labels of a row that holds it.
STATISTICS = {
    "mean": _label("average|avg|mean"),
    "median": _label("median"),
    "standard deviation": _label(r"st\w*\.? ?dev\w*|std|sd"),
    "total": _label("total|subtotal|sum"),
    "minimum": _label("min|minimum|lowest"),
    "maximum": _label("max|maximum|highest"),
}
STATISTIC = _pattern("|".join(each.pattern for each in STATISTICS.values()))
WORTH = _label("point|pts|vp|value|weight|worth|prize")
HEADING = _pattern(r"(name|entrant|player|team|castle|battle|battlefield)s?:?")
