"""Times with nanoseconds, which `datetime` would lose.

Each has `of`, which takes Python's own type, and `to_python`, which gives it. That drops the nanoseconds beyond a whole
microsecond, takes a leap second for the last microsecond before it, and fails for a year that `datetime` lacks.
"""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from typing import final
from zoneinfo import ZoneInfo

BILLION = 1_000_000_000
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


def _microseconds(nanos: int) -> int:
    return min(nanos // 1000, 999_999)


def _nanos(time: dt.time | dt.datetime) -> int:
    # pandas' `Timestamp` is a `datetime` with nanoseconds.
    return time.microsecond * 1000 + getattr(time, "nanosecond", 0)


def _offset(time: dt.datetime) -> dt.timedelta:
    offset = time.utcoffset()
    if offset is None:
        raise ValueError("a `datetime` without a time zone could be any instant; give it a `tzinfo`")
    return offset


@final
@dataclass(frozen=True, slots=True, order=True)
class Duration:
    """A length of time: whole seconds, rounded down, and the nanoseconds after them."""

    seconds: int
    nanos: int = 0

    @staticmethod
    def of(length: dt.timedelta) -> Duration:
        """The same length."""
        nanos = length.microseconds * 1000 + getattr(length, "nanoseconds", 0)
        return Duration(length.days * 86_400 + length.seconds, nanos)

    def to_python(self) -> dt.timedelta:
        """The same length, to the microsecond."""
        return dt.timedelta(seconds=self.seconds, microseconds=_microseconds(self.nanos))


@final
@dataclass(frozen=True, slots=True, order=True)
class Instant:
    """A point in time: the seconds since 1970 in UTC, rounded down, and the nanoseconds after them.

    For chrono's types, `nanos` from a billion on are within a leap second.
    """

    seconds: int
    nanos: int = 0

    @staticmethod
    def of(time: dt.datetime) -> Instant:
        """The instant of a `datetime` that has a time zone."""
        _offset(time)
        since = Duration.of(time - _EPOCH)
        return Instant(since.seconds, since.nanos)

    def to_python(self) -> dt.datetime:
        """The same instant in UTC, to the microsecond."""
        return _EPOCH + Duration(self.seconds, self.nanos).to_python()


@final
@dataclass(frozen=True, slots=True, order=True)
class FarDate:
    """A date outside the years 1 to 9999. Any other is a `datetime.date`."""

    year: int
    month: int
    day: int


@final
@dataclass(frozen=True, slots=True, order=True)
class LocalTime:
    """A time of day in no zone. For chrono's types, `nanos` from a billion on are within a leap second."""

    hour: int
    minute: int
    second: int = 0
    nanos: int = 0

    @staticmethod
    def of(time: dt.time) -> LocalTime:
        """The same time, which must have no time zone."""
        if time.tzinfo is not None:
            raise ValueError("a local time has no time zone; remove its `tzinfo`")
        return LocalTime(time.hour, time.minute, time.second, _nanos(time))

    def to_python(self) -> dt.time:
        """The same time, to the microsecond."""
        return dt.time(self.hour, self.minute, self.second, _microseconds(self.nanos))


@final
@dataclass(frozen=True, slots=True)
class LocalDateTime:
    """A date and a time in no zone."""

    date: dt.date | FarDate
    time: LocalTime

    @staticmethod
    def of(time: dt.datetime) -> LocalDateTime:
        """The same date and time, which must have no time zone."""
        clock = LocalTime.of(time.timetz())
        return LocalDateTime(time.date(), LocalTime(clock.hour, clock.minute, clock.second, _nanos(time)))

    def to_python(self) -> dt.datetime:
        """The same date and time, to the microsecond."""
        return dt.datetime.combine(dt.date(self.date.year, self.date.month, self.date.day), self.time.to_python())


@final
@dataclass(frozen=True, slots=True)
class OffsetDateTime:
    """An instant, and how far the sender's local time was ahead of UTC."""

    instant: Instant
    offset: dt.timedelta

    @staticmethod
    def of(time: dt.datetime) -> OffsetDateTime:
        """The instant and the offset of a `datetime` that has a time zone."""
        return OffsetDateTime(Instant.of(time), _offset(time))

    def to_python(self) -> dt.datetime:
        """The same instant and offset, to the microsecond."""
        return self.instant.to_python().astimezone(dt.timezone(self.offset))


@final
@dataclass(frozen=True, slots=True)
class ZonedDateTime:
    """An instant in a time zone, which is a name such as `Asia/Tokyo`, an offset such as `-03:30`, or a POSIX rule."""

    instant: Instant
    zone: str

    @staticmethod
    def of(time: dt.datetime) -> ZonedDateTime:
        """The instant and the zone of a `datetime`. A zone without a name becomes its offset."""
        if isinstance(time.tzinfo, ZoneInfo) and time.tzinfo.key:
            return ZonedDateTime(Instant.of(time), time.tzinfo.key)
        offset = dt.time(tzinfo=dt.timezone(_offset(time))).isoformat().removeprefix("00:00:00")
        return ZonedDateTime(Instant.of(time), offset)

    def to_python(self) -> dt.datetime:
        """The same instant in the same zone, to the microsecond. It fails for a zone that `zoneinfo` lacks."""
        is_offset = self.zone.startswith(("+", "-"))
        zone = dt.time.fromisoformat(f"00:00{self.zone}").tzinfo if is_offset else ZoneInfo(self.zone)
        return self.instant.to_python().astimezone(zone)
