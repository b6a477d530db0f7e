"""Makes Python's values of the fields of Rust's built-in types, and takes them apart again.

The native module has checked the fields that it gives, and checks those that it gets. A dataclass in place of a
function has just the fields of the Rust type.
"""

import datetime as dt
import math
import os
from collections.abc import Callable
from decimal import Decimal
from ipaddress import IPv4Address, IPv4Interface, IPv6Address, IPv6Interface
from typing import Any, TypeVar
from uuid import UUID

from tuplewire._times import (
    BILLION,
    Duration,
    FarDate,
    Instant,
    LocalDateTime,
    LocalTime,
    OffsetDateTime,
    ZonedDateTime,
)

T = TypeVar("T")
Fields = tuple[Any, ...]

_DAY = 86_400
_SECOND = dt.timedelta(seconds=1)
_EPOCH_DAY = dt.date(1970, 1, 1).toordinal()
# The calendar repeats after so many years and days, which brings any date within the reach of `datetime`.
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097
_MAX_SCALE, _MANTISSA_BITS = 28, 96


def _expect(value: object, kind: type[T], *, unless: type | tuple[()] = ()) -> T:
    if not isinstance(value, kind) or isinstance(value, unless):
        raise TypeError(f"expected a `{kind.__name__}`, not `{type(value).__name__}`")
    return value


def _ours(value: object, kind: type[T], pythons: type) -> T:
    """The sender takes Python's own type in place of ours."""
    return _expect(kind.of(value) if isinstance(value, pythons) else value, kind)  # type: ignore[attr-defined]


def _total(time: Duration | Instant) -> int:
    if not 0 <= time.nanos < BILLION:
        raise ValueError(f"`nanos` must be from 0 to 999,999,999 for this type, not {time.nanos}")
    return time.seconds * BILLION + time.nanos


def _duration(value: object) -> Duration:
    return _ours(value, Duration, dt.timedelta)


def _instant(value: object) -> Instant:
    return _ours(value, Instant, dt.datetime)


def _parts(time: Duration | Instant) -> Fields:
    return time.seconds, time.nanos


def _unsigned(time: Duration | Instant, what: str) -> Fields:
    if time.seconds < 0:
        raise ValueError(f"{what} has no encoding; use a type of chrono, jiff or time in Rust")
    return _parts(time)


def _join_date(year: int, month: int, day: int) -> dt.date | FarDate:
    return dt.date(year, month, day) if dt.MINYEAR <= year <= dt.MAXYEAR else FarDate(year, month, day)


def _split_date(value: object) -> Fields:
    date = value if isinstance(value, FarDate) else _expect(value, dt.date, unless=dt.datetime)
    return date.year, date.month, date.day


def _split_time(value: object) -> Fields:
    time = _ours(value, LocalTime, dt.time)
    if not (0 <= time.minute < 60 and 0 <= time.second < 60):
        raise ValueError("the minute and the second must be from 0 to 59")
    return time.hour, time.minute, time.second, time.nanos


def _join_chrono_time(seconds: int, nanos: int) -> LocalTime:
    return LocalTime(seconds // 3600, seconds // 60 % 60, seconds % 60, nanos)


def _split_chrono_time(value: object) -> Fields:
    hour, minute, second, nanos = _split_time(value)
    return hour * 3600 + minute * 60 + second, nanos


def _split_local(value: object) -> Fields:
    local = _ours(value, LocalDateTime, dt.datetime)
    return local.date, local.time


def _join_utc(date: dt.date | FarDate, time: LocalTime) -> Instant:
    cycles, year = divmod(date.year - 1, _CYCLE_YEARS)
    days = dt.date(year + 1, date.month, date.day).toordinal() + cycles * _CYCLE_DAYS - _EPOCH_DAY
    return Instant(days * _DAY + time.hour * 3600 + time.minute * 60 + time.second, time.nanos)


def _split_utc(value: object) -> Fields:
    instant = _instant(value)
    days, seconds = divmod(instant.seconds, _DAY)
    cycles, day = divmod(days + _EPOCH_DAY - 1, _CYCLE_DAYS)
    date = dt.date.fromordinal(day + 1)
    return FarDate(date.year + cycles * _CYCLE_YEARS, date.month, date.day), _join_chrono_time(seconds, instant.nanos)


def _join_offset(seconds: int) -> dt.timedelta:
    return dt.timedelta(seconds=seconds)


def _split_offset(value: object) -> Fields:
    seconds, rest = divmod(_expect(value, dt.timedelta), _SECOND)
    if rest:
        raise ValueError("an offset has whole seconds; round it")
    return (seconds,)


def _join_chrono_offset_time(seconds: int, nanos: int, offset: int) -> OffsetDateTime:
    return OffsetDateTime(Instant(seconds, nanos), _join_offset(offset))


def _split_chrono_offset_time(value: object) -> Fields:
    time = _ours(value, OffsetDateTime, dt.datetime)
    return *_parts(_instant(time.instant)), *_split_offset(time.offset)


def _join_offset_time(date: dt.date | FarDate, time: LocalTime, offset: dt.timedelta) -> OffsetDateTime:
    return OffsetDateTime(Instant(_join_utc(date, time).seconds - offset // _SECOND, time.nanos), offset)


def _split_offset_time(value: object) -> Fields:
    seconds, nanos, offset = _split_chrono_offset_time(value)
    return *_split_utc(Instant(seconds + offset, nanos)), _join_offset(offset)


def _split_zoned(value: object) -> Fields:
    time = _ours(value, ZonedDateTime, dt.datetime)
    return time.instant, time.zone


def _join_decimal(mantissa: int, scale: int) -> Decimal:
    # Rust drops the zeros beyond its largest scale. Arithmetic would round, and text does not.
    beyond = max(0, scale - _MAX_SCALE)
    return Decimal(f"{mantissa // 10**beyond}E-{scale - beyond}")


def _split_decimal(value: object) -> Fields:
    """Keeps as many of the final zeros as fit."""
    sign, digits, exponent = (Decimal(value) if type(value) is int else _expect(value, Decimal)).as_tuple()
    if isinstance(exponent, int):
        significant = "".join(map(str, digits)).rstrip("0")
        shortest = -(exponent + len(digits) - len(significant)) if significant else 0
        if len(significant) - min(shortest, 0) <= _MAX_SCALE + 1:
            for scale in range(min(max(-exponent, 0), _MAX_SCALE), max(shortest, 0) - 1, -1):
                mantissa = int(significant or 0) * 10 ** (scale - shortest)
                if mantissa.bit_length() <= _MANTISSA_BITS:
                    return -mantissa if sign else mantissa, scale
    raise ValueError("Rust's `Decimal` is finite, with at most 96 bits of digits and 28 places; round the number")


def _split_ipv6(value: object) -> Fields:
    address = _expect(value, IPv6Address, unless=IPv6Interface)
    if address.scope_id is not None:
        raise ValueError("an IPv6 scope has no encoding; clear it, or send it in a field of its own")
    return (address.packed,)


def _split_network(value: IPv4Interface | IPv6Interface) -> Fields:
    # The attribute `ip` would drop a scope.
    address = IPv6Address(str(value).partition("/")[0]) if isinstance(value, IPv6Interface) else value.ip
    return address, value.network.prefixlen


def _version(value: object) -> int:
    """The index of `V4` or `V6`. The variant's own function refuses all else."""
    address = value[0] if isinstance(value, tuple | list) and value else value
    return int(isinstance(address, IPv6Address))


def _json_variant(value: object) -> int:
    kinds: tuple[type | tuple[type, ...], ...] = (type(None), bool, (int, float), str, (list, tuple), dict)
    for index, kind in enumerate(kinds):
        if isinstance(value, kind):
            return index
    raise TypeError(f"expected a value of JSON, not `{type(value).__name__}`")


def _number_variant(value: object) -> int:
    if not isinstance(value, float):
        return int(_expect(value, int) < 0)
    if not math.isfinite(value):
        raise ValueError("a JSON number must be finite")
    return 2


_SIGNED_DURATION = (lambda nanos: Duration(*divmod(nanos, BILLION)), lambda value: (_total(_duration(value)),))
_SOCKET = (lambda ip, port: (ip, port), lambda value: value)

STRUCTS: dict[str, tuple[Callable[..., object], Callable[[Any], Fields]]] = {
    "uuid.Uuid": (lambda octets: UUID(bytes=octets), lambda value: (_expect(value, UUID).bytes,)),
    "rust_decimal.Decimal": (_join_decimal, _split_decimal),
    "std.Path": (str, lambda value: (os.fspath(value),)),
    "std.Ipv4Addr": (IPv4Address, lambda value: (_expect(value, IPv4Address, unless=IPv4Interface).packed,)),
    "std.Ipv6Addr": (IPv6Address, _split_ipv6),
    "std.SocketAddrV4": _SOCKET,
    "std.SocketAddrV6": _SOCKET,
    "ipnet.Ipv4Net": (lambda *parts: IPv4Interface(parts), lambda value: _split_network(_expect(value, IPv4Interface))),
    "ipnet.Ipv6Net": (lambda *parts: IPv6Interface(parts), lambda value: _split_network(_expect(value, IPv6Interface))),
    "std.Duration": (Duration, lambda value: _unsigned(_duration(value), "a negative `Duration`")),
    "chrono.TimeDelta": _SIGNED_DURATION,
    "jiff.SignedDuration": _SIGNED_DURATION,
    "time.Duration": _SIGNED_DURATION,
    "std.SystemTime": (Instant, lambda value: _unsigned(_instant(value), "a `SystemTime` before 1970")),
    "chrono.DateTimeUtc": (Instant, lambda value: _parts(_instant(value))),
    "jiff.Timestamp": (lambda nanos: Instant(*divmod(nanos, BILLION)), lambda value: (_total(_instant(value)),)),
    "time.UtcDateTime": (_join_utc, _split_utc),
    "chrono.NaiveDate": (_join_date, _split_date),
    "jiff.Date": (_join_date, _split_date),
    "time.Date": (_join_date, _split_date),
    "chrono.NaiveTime": (_join_chrono_time, _split_chrono_time),
    "jiff.Time": (LocalTime, _split_time),
    "time.Time": (LocalTime, _split_time),
    "chrono.NaiveDateTime": (LocalDateTime, _split_local),
    "jiff.DateTime": (LocalDateTime, _split_local),
    "time.PrimitiveDateTime": (LocalDateTime, _split_local),
    "chrono.FixedOffset": (_join_offset, _split_offset),
    "time.UtcOffset": (_join_offset, _split_offset),
    "chrono.DateTimeOffset": (_join_chrono_offset_time, _split_chrono_offset_time),
    "time.OffsetDateTime": (_join_offset_time, _split_offset_time),
    "jiff.ZonedDateTime": (ZonedDateTime, _split_zoned),
}
"""For each struct: what joins its fields, and what splits a value into them."""

ENUMS: dict[str, Callable[[object], int]] = {
    "std.IpAddr": _version,
    "std.SocketAddr": _version,
    "ipnet.IpNet": _version,
    "json.Value": _json_variant,
    "json.Number": _number_variant,
}
"""For each enum: what gives the index of a value's variant. The variant's field stands for the whole."""
