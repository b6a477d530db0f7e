package tuplewire.generated;

import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.time.LocalDate;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.IsoFields;
import tuplewire.core.U64;

/** Refuses the numbers and fields that make no value of a built-in Rust type. Sender and reader both call it. */
public final class Valid {
  static final ZoneOffset UTC = ZoneOffset.UTC;
  static final int BILLION = 1_000_000_000;
  static final BigInteger BIG_BILLION = BigInteger.valueOf(BILLION);

  private static final int DAY = 86_400;
  private static final LocalDate FIRST_OF_CHRONO = LocalDate.of(-262_143, 1, 1);
  private static final LocalDate LAST_OF_CHRONO = LocalDate.of(262_142, 12, 31);
  private static final BigInteger LONGEST_OF_CHRONO =
      BigInteger.valueOf(Long.MAX_VALUE).multiply(BigInteger.valueOf(1_000_000));
  private static final BigInteger FIRST_OF_JIFF = BigInteger.valueOf(-377_705_023_201L).multiply(BIG_BILLION);
  private static final BigInteger END_OF_JIFF = BigInteger.valueOf(253_402_207_201L).multiply(BIG_BILLION);

  /** The time crate has these years under its feature {@code large-dates}. */
  static final int LAST_YEAR_OF_TIME = 999_999;

  private Valid() {}

  public static byte nonZero(byte value) {
    return (byte) nonZero((long) value);
  }

  public static short nonZero(short value) {
    return (short) nonZero((long) value);
  }

  public static int nonZero(int value) {
    return (int) nonZero((long) value);
  }

  public static long nonZero(long value) {
    if (value == 0) {
      throw Budget.invalid("not a valid non-zero number");
    }
    return value;
  }

  public static U64 nonZero(U64 value) {
    nonZero(value.bits());
    return value;
  }

  public static BigInteger nonZero(BigInteger value) {
    nonZero(value.signum());
    return value;
  }

  public static void systemTime(U64 seconds, long nanos) {
    require(seconds.bits() >= 0 && nanos < BILLION, "std.SystemTime");
  }

  /** From a billion on, the nanoseconds are within a leap second. */
  public static void chronoTime(long seconds, long nanos) {
    require(seconds < DAY && nanos < 2L * BILLION, "chrono.NaiveTime");
  }

  public static void chronoUtc(long seconds, long nanos) {
    require(isChronoInstant(seconds, nanos), "chrono.DateTimeUtc");
  }

  public static void chronoOffsetTime(long seconds, long nanos, int offset) {
    require(isChronoInstant(seconds, nanos) && offset > -DAY && offset < DAY, "chrono.DateTimeOffset");
  }

  public static void chronoOffset(int seconds) {
    require(seconds > -DAY && seconds < DAY, "chrono.FixedOffset");
  }

  /** The first and the last week lie only in part within chrono's dates. */
  public static void isoWeek(int year, int week) {
    require(year >= Year.MIN_VALUE + 1 && year <= Year.MAX_VALUE - 1 && week >= 1, "chrono.IsoWeek");
    LocalDate inFirstWeek = LocalDate.of(year, 1, 4);
    LocalDate monday = inFirstWeek.minusDays(inFirstWeek.getDayOfWeek().ordinal()).plusWeeks(week - 1);
    boolean isInRange = !monday.plusDays(6).isBefore(FIRST_OF_CHRONO) && !monday.isAfter(LAST_OF_CHRONO);
    require(isInRange && monday.get(IsoFields.WEEK_BASED_YEAR) == year, "chrono.IsoWeek");
  }

  /** A duration of jiff or of the time crate. */
  public static void signedDuration(BigInteger nanos) {
    if (nanos.divide(BIG_BILLION).bitLength() >= Long.SIZE) {
      throw Budget.invalid("not a valid duration: its seconds do not fit an `i64`");
    }
  }

  public static void timeOffset(int seconds) {
    require(seconds > -26 * 3600 && seconds < 26 * 3600, "time.UtcOffset");
  }

  public static void network(InetAddress address, int prefixLength) {
    boolean isV4 = address instanceof Inet4Address;
    require(prefixLength <= (isV4 ? 32 : 128), isV4 ? "ipnet.Ipv4Net" : "ipnet.Ipv6Net");
  }

  public static void jsonFloat(double value) {
    if (!Double.isFinite(value)) {
      throw Budget.invalid("a JSON number must be finite");
    }
  }

  static void chronoDelta(BigInteger nanos) {
    require(nanos.abs().compareTo(LONGEST_OF_CHRONO) <= 0, "chrono.TimeDelta");
  }

  static void jiffTimestamp(BigInteger nanos) {
    require(nanos.compareTo(FIRST_OF_JIFF) >= 0 && nanos.compareTo(END_OF_JIFF) < 0, "jiff.Timestamp");
  }

  static LocalDate chronoDate(int year, int month, int day) {
    return date(
        year >= FIRST_OF_CHRONO.getYear() && year <= LAST_OF_CHRONO.getYear(), year, month, day, "chrono.NaiveDate");
  }

  static LocalDate jiffDate(int year, int month, int day) {
    return date(year >= -9999 && year <= 9999, year, month, day, "jiff.Date");
  }

  static LocalDate timeDate(int year, int month, int day) {
    return date(year >= -LAST_YEAR_OF_TIME && year <= LAST_YEAR_OF_TIME, year, month, day, "time.Date");
  }

  static void require(boolean isValid, String type) {
    if (!isValid) {
      throw Budget.invalid("not a valid `" + type + "`");
    }
  }

  private static LocalDate date(boolean hasYear, int year, int month, int day, String type) {
    require(hasYear && month >= 1 && month <= 12 && YearMonth.of(year, month).isValidDay(day), type);
    return LocalDate.of(year, month, day);
  }

  private static boolean isChronoInstant(long seconds, long nanos) {
    long day = Math.floorDiv(seconds, DAY);
    return day >= FIRST_OF_CHRONO.toEpochDay() && day <= LAST_OF_CHRONO.toEpochDay() && nanos < 2L * BILLION;
  }
}
