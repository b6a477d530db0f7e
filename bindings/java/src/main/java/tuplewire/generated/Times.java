package tuplewire.generated;

import static tuplewire.generated.Valid.BIG_BILLION;
import static tuplewire.generated.Valid.BILLION;
import static tuplewire.generated.Valid.UTC;

import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.core.U64;
import tuplewire.core.UnsignedDuration;

/** Reads and writes the dates, times and durations of std, chrono, jiff and the time crate. */
public final class Times {
  private Times() {}

  public static UnsignedDuration readStdDuration(Input in) {
    U64 seconds = in.u64();
    long nanos = in.u32();
    Valid.require(nanos < BILLION, "std.Duration");
    return new UnsignedDuration(seconds, (int) nanos);
  }

  public static void writeStdDuration(Output out, UnsignedDuration value) {
    out.u64(value.seconds());
    out.u32(value.nanos());
  }

  public static Instant readSystemTime(Input in) {
    U64 seconds = in.u64();
    long nanos = in.u32();
    Valid.systemTime(seconds, nanos);
    representable(seconds.bits() <= Instant.MAX.getEpochSecond(), "a time after the year one billion");
    return Instant.ofEpochSecond(seconds.bits(), nanos);
  }

  public static void writeSystemTime(Output out, Instant value) {
    if (value.getEpochSecond() < 0) {
      throw Budget.invalid("a `SystemTime` before 1970 has no encoding; use a type of chrono, jiff or time in Rust");
    }
    out.u64(U64.of(value.getEpochSecond()));
    out.u32(value.getNano());
  }

  public static LocalDate readChronoDate(Input in) {
    return Valid.chronoDate(in.i32(), in.u8(), in.u8());
  }

  public static void writeChronoDate(Output out, LocalDate value) {
    writeDate(out, Valid.chronoDate(value.getYear(), value.getMonthValue(), value.getDayOfMonth()));
  }

  public static LocalTime readChronoTime(Input in) {
    long seconds = in.u32();
    long nanos = in.u32();
    Valid.chronoTime(seconds, nanos);
    return LocalTime.ofSecondOfDay(seconds).withNano(withoutLeap(nanos));
  }

  public static void writeChronoTime(Output out, LocalTime value) {
    out.u32(value.toSecondOfDay());
    out.u32(value.getNano());
  }

  public static LocalDateTime readChronoDateTime(Input in) {
    return readChronoDate(in).atTime(readChronoTime(in));
  }

  public static void writeChronoDateTime(Output out, LocalDateTime value) {
    writeChronoDate(out, value.toLocalDate());
    writeChronoTime(out, value.toLocalTime());
  }

  public static Instant readChronoUtc(Input in) {
    long seconds = in.i64();
    long nanos = in.u32();
    Valid.chronoUtc(seconds, nanos);
    return Instant.ofEpochSecond(seconds, withoutLeap(nanos));
  }

  public static void writeChronoUtc(Output out, Instant value) {
    Valid.chronoUtc(value.getEpochSecond(), value.getNano());
    out.i64(value.getEpochSecond());
    out.u32(value.getNano());
  }

  public static OffsetDateTime readChronoOffsetTime(Input in) {
    long seconds = in.i64();
    long nanos = in.u32();
    int offset = in.i32();
    Valid.chronoOffsetTime(seconds, nanos, offset);
    return Instant.ofEpochSecond(seconds, withoutLeap(nanos)).atOffset(offset(offset));
  }

  public static void writeChronoOffsetTime(Output out, OffsetDateTime value) {
    Valid.chronoOffsetTime(value.toEpochSecond(), value.getNano(), value.getOffset().getTotalSeconds());
    out.i64(value.toEpochSecond());
    out.u32(value.getNano());
    writeChronoOffset(out, value.getOffset());
  }

  public static ZoneOffset readChronoOffset(Input in) {
    int seconds = in.i32();
    Valid.chronoOffset(seconds);
    return offset(seconds);
  }

  public static void writeChronoOffset(Output out, ZoneOffset value) {
    out.i32(value.getTotalSeconds());
  }

  public static Duration readChronoDelta(Input in) {
    BigInteger nanos = in.i128();
    Valid.chronoDelta(nanos);
    return duration(nanos);
  }

  public static void writeChronoDelta(Output out, Duration value) {
    BigInteger nanos = nanos(value.getSeconds(), value.getNano());
    Valid.chronoDelta(nanos);
    out.i128(nanos);
  }

  public static DayOfWeek readWeekday(Input in) {
    return DayOfWeek.of(in.variant(7) + 1);
  }

  public static void writeWeekday(Output out, DayOfWeek value) {
    out.variant(value.ordinal());
  }

  public static Month readMonth(Input in) {
    return Month.of(in.variant(12) + 1);
  }

  public static void writeMonth(Output out, Month value) {
    out.variant(value.ordinal());
  }

  /** A duration of jiff or of the time crate. */
  public static Duration readSignedDuration(Input in) {
    BigInteger nanos = in.i128();
    Valid.signedDuration(nanos);
    representable(nanos.compareTo(nanos(Long.MIN_VALUE, 0)) >= 0, "the last second before `MIN`");
    return duration(nanos);
  }

  public static void writeSignedDuration(Output out, Duration value) {
    out.i128(nanos(value.getSeconds(), value.getNano()));
  }

  public static Instant readJiffTimestamp(Input in) {
    BigInteger nanos = in.i128();
    Valid.jiffTimestamp(nanos);
    return Instant.EPOCH.plus(duration(nanos));
  }

  public static void writeJiffTimestamp(Output out, Instant value) {
    BigInteger nanos = nanos(value.getEpochSecond(), value.getNano());
    Valid.jiffTimestamp(nanos);
    out.i128(nanos);
  }

  public static LocalDate readJiffDate(Input in) {
    return Valid.jiffDate(in.i16(), in.i8(), in.i8());
  }

  public static void writeJiffDate(Output out, LocalDate value) {
    writeDate(out, Valid.jiffDate(value.getYear(), value.getMonthValue(), value.getDayOfMonth()));
  }

  public static LocalTime readJiffTime(Input in) {
    return time(in.u8(), in.u8(), in.u8(), in.i32(), "jiff.Time");
  }

  public static void writeJiffTime(Output out, LocalTime value) {
    writeClock(out, value);
    out.i32(value.getNano());
  }

  public static LocalDateTime readJiffDateTime(Input in) {
    return readJiffDate(in).atTime(readJiffTime(in));
  }

  public static void writeJiffDateTime(Output out, LocalDateTime value) {
    writeJiffDate(out, value.toLocalDate());
    writeJiffTime(out, value.toLocalTime());
  }

  public static LocalDate readTimeDate(Input in) {
    return Valid.timeDate(in.i32(), in.u8(), in.u8());
  }

  public static void writeTimeDate(Output out, LocalDate value) {
    writeDate(out, Valid.timeDate(value.getYear(), value.getMonthValue(), value.getDayOfMonth()));
  }

  public static LocalTime readTimeTime(Input in) {
    return time(in.u8(), in.u8(), in.u8(), in.u32(), "time.Time");
  }

  public static void writeTimeTime(Output out, LocalTime value) {
    writeClock(out, value);
    out.u32(value.getNano());
  }

  public static LocalDateTime readTimeDateTime(Input in) {
    return readTimeDate(in).atTime(readTimeTime(in));
  }

  public static void writeTimeDateTime(Output out, LocalDateTime value) {
    writeTimeDate(out, value.toLocalDate());
    writeTimeTime(out, value.toLocalTime());
  }

  public static Instant readTimeUtc(Input in) {
    return readTimeDateTime(in).toInstant(UTC);
  }

  public static void writeTimeUtc(Output out, Instant value) {
    // The date is checked below. This only keeps away the instants that no `LocalDateTime` holds.
    Valid.require(Math.abs(value.getEpochSecond()) <= Valid.LAST_YEAR_OF_TIME * 366L * 86_400, "time.Date");
    writeTimeDateTime(out, LocalDateTime.ofInstant(value, UTC));
  }

  public static ZoneOffset readTimeOffset(Input in) {
    int seconds = in.i32();
    Valid.timeOffset(seconds);
    return offset(seconds);
  }

  public static void writeTimeOffset(Output out, ZoneOffset value) {
    out.i32(value.getTotalSeconds());
  }

  public static OffsetDateTime readTimeOffsetTime(Input in) {
    return readTimeDateTime(in).atOffset(readTimeOffset(in));
  }

  public static void writeTimeOffsetTime(Output out, OffsetDateTime value) {
    writeTimeDateTime(out, value.toLocalDateTime());
    writeTimeOffset(out, value.getOffset());
  }

  /** A year has the same bytes as an {@code i16} and as an {@code i32}. */
  private static void writeDate(Output out, LocalDate date) {
    out.i32(date.getYear());
    out.u8(date.getMonthValue());
    out.u8(date.getDayOfMonth());
  }

  private static void writeClock(Output out, LocalTime time) {
    out.u8(time.getHour());
    out.u8(time.getMinute());
    out.u8(time.getSecond());
  }

  private static LocalTime time(int hour, int minute, int second, long nanos, String type) {
    Valid.require(hour < 24 && minute < 60 && second < 60 && nanos >= 0 && nanos < BILLION, type);
    return LocalTime.of(hour, minute, second, (int) nanos);
  }

  private static Duration duration(BigInteger nanos) {
    BigInteger[] parts = nanos.divideAndRemainder(BIG_BILLION);
    return Duration.ofSeconds(parts[0].longValue(), parts[1].longValue());
  }

  private static BigInteger nanos(long seconds, int nanos) {
    return BigInteger.valueOf(seconds).multiply(BIG_BILLION).add(BigInteger.valueOf(nanos));
  }

  private static int withoutLeap(long nanos) {
    representable(nanos < BILLION, "a leap second");
    return (int) nanos;
  }

  private static ZoneOffset offset(int seconds) {
    representable(Math.abs(seconds) <= ZoneOffset.MAX.getTotalSeconds(), "an offset of more than 18 hours");
    return ZoneOffset.ofTotalSeconds(seconds);
  }

  private static void representable(boolean isRepresentable, String what) {
    if (!isRepresentable) {
      throw new CodecException(
          ErrorKind.INCOMPATIBLE, "java.time cannot hold " + what + "; generate the classes with `--exact-times`");
    }
  }
}
