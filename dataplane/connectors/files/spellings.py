"""Numbers, dates and truth values as people write them. Each function raises ValueError for what it cannot read."""

import re
from calendar import month_name
from datetime import UTC, date, datetime, time
from decimal import Decimal

_GROUPS = r" \xa0\u202f'\u2019"
_NUMBERS = {
    name: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[{other}{_GROUPS}])(?:\d{{2,3}}(?P=group))*\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d+))?",
        re.ASCII,
    )
    for name, mark, other in (("point", ".", ","), ("comma", ",", "."))
}
_SCIENTIFIC = re.compile(r"\d+(?:[.,]\d+)?[eE][-+]?\d{1,3}", re.ASCII)
_SIGNED = re.compile(r"[-\u2212](.+)|(.+)-|\((.+)\)")
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)
_MONTHS = {name.lower()[:size]: number for number, name in enumerate(month_name) if name for size in (3, 4, 9)}
_DAYS = [
    re.compile(f"{pattern}(?:(?:T|,? +)(?P<clock>.+))?", re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4})",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)\.?[- /]?(?P<month>[A-Za-z]+)\.?[- /]?(?P<year>\d{4})",
        r"(?P<month>[A-Za-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,6})0*)?)?[ \u202f]?([AP]M)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?",
    re.ASCII | re.IGNORECASE,
)


def number(text: str, mark: str) -> Decimal:
    negative = _SIGNED.fullmatch(text)
    digits = next(filter(None, negative.groups())) if negative else text.removeprefix("+")
    if _SCIENTIFIC.fullmatch(digits):
        digits = digits.replace(",", ".")
    elif digits and (found := _NUMBERS[mark].fullmatch(digits)):
        digits = f"{found['whole'].replace(found['group'] or ' ', '')}.{found['fraction'] or ''}"
    else:
        raise ValueError
    return Decimal(f"-{digits}" if negative else digits)


def truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise ValueError
    return _TRUTH[text.lower()]


def clock(text: str) -> time:
    if not (found := _CLOCK.fullmatch(text)):
        raise ValueError
    hour, minute, second, fraction, half, zone = found.groups("")
    if half and int(hour) > 12:
        raise ValueError
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    offset = "Z" if zone.isalpha() else zone
    return time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}.{fraction or 0}{offset}")


def moment(text: str, order: str) -> datetime:
    """In UTC if it has an offset. A year of two digits is not read, because its century would be a guess."""
    if not (found := next(filter(None, (pattern.fullmatch(text) for pattern in _DAYS)), None)):
        raise ValueError
    parts = found.groupdict()
    if "first" in parts:
        parts |= dict(zip(order.split("-"), (parts["first"], parts["second"]), strict=True))
    day = date(int(parts["year"]), int(_MONTHS.get(parts["month"].lower(), parts["month"])), int(parts["day"]))
    read = datetime.combine(day, clock(parts["clock"]) if parts["clock"] else time())
    try:
        return read.astimezone(UTC) if read.tzinfo else read
    except OverflowError:
        raise ValueError from None
