package tuplewire.internal.lock;

import static tuplewire.internal.lock.Words.knownLayout;
import static tuplewire.internal.lock.Words.quote;
import static tuplewire.internal.lock.Words.require;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tuplewire.internal.schema.Header;
import tuplewire.internal.schema.Shape;

/** Reads the lines of a lock file. Indentation, blank lines and line ends mean nothing. */
final class LockParser {
  private static final int MAX_SIZE = 32 << 20;

  /** Only the check and {@code diff} use these lines, so a schema text lacks them. */
  private static final Set<String> NOT_FOR_READERS = Set.of("sample", "serde", "migrated", "loses");

  private final Lock lock = new Lock();
  private final List<Draft> drafts = new ArrayList<>();
  private final Map<Header, Shape> messages = new LinkedHashMap<>();
  /** It is 0 before the first line. */
  private int format;
  private String openType;
  private boolean isUserType;
  private Draft openVersion;
  private Lock.Transparent openTransparent;

  Lock parse(String text) {
    require(text.length() <= MAX_SIZE, "it is larger than " + (MAX_SIZE >> 20) + " MiB");
    String[] lines = text.replaceFirst("^\ufeff+", "").split("\n");
    for (int index = 0; index < lines.length; index++) {
      int number = index + 1;
      String line = lines[index].strip();
      if (!line.isEmpty()) {
        atLine(number, () -> line(number, line));
      }
    }
    drafts.forEach(draft -> atLine(draft.version.line, () -> draft.version.definition = draft.define()));
    new Linker(lock, drafts.stream().map(draft -> draft.version).toList()).link(format == 1, messages);
    return lock;
  }

  static void atLine(int number, Runnable work) {
    try {
      work.run();
    } catch (IllegalArgumentException why) {
      throw new IllegalArgumentException("line " + number + ": " + why.getMessage(), why);
    }
  }

  private void line(int number, String line) {
    require(!line.matches("(<{7}|={7}|>{7}).*"), "it is a merge conflict marker; see `tuplewire merge --help`");
    require(
        line.chars().noneMatch(c -> Character.isISOControl(c) && c != '\t'),
        "it has a control character; lines must end in LF or CRLF, and the file must be UTF-8");
    Words words = Words.of(line);
    if (line.startsWith("#") || line.startsWith("+") && format == 2) {
      return;
    }
    if (format == 0) {
      start(words);
      return;
    }
    boolean isOfFormat2 = Set.of("message", "replaced", "transparent").contains(words.first());
    require(format == 2 || !isOfFormat2, quote(words.first()) + " does not belong here");
    switch (words.first()) {
      case "message" -> message(words.rest());
      case "composition" -> lock.compositions.add(knownLayout(Shape.parse(words.rest())));
      case "replaced" -> replaced(words.rest());
      case "type", "part", "transparent" -> open(words.first(), Words.typeName(words.rest()));
      case "current", "earlier" -> version(number, words);
      case "writes", "skips" -> require(openTransparent != null, quote(words.first()) + " does not belong here");
      default -> {
        require(openVersion != null, quote(words.first()) + " does not belong here");
        openVersion.add(words.first(), words.rest());
        if (!NOT_FOR_READERS.contains(words.first())) {
          openVersion.version.lines.add("    " + line);
        }
      }
    }
  }

  private void start(Words words) {
    require(
        words.first().equals("tuplewire-lock"),
        "a lock file starts with `tuplewire-lock` and its format, not " + quote(words.first()));
    require(
        words.rest().matches("[12]"),
        "its format is " + quote(words.rest()) + ", and this release reads 1 and 2; upgrade tuplewire");
    format = Integer.parseInt(words.rest());
  }

  private void message(String text) {
    Words[] parts = headerAndRest(text);
    messages.put(header(parts), knownLayout(Shape.parse(parts[1].rest())));
  }

  private void replaced(String text) {
    String[] shapes = text.split("\\| by ", 2);
    require(shapes.length == 2, "expected `replaced SHAPE | by SHAPE`");
    lock.replaced.put(Shape.parse(shapes[0]), Shape.parse(shapes[1]));
  }

  private void open(String keyword, String name) {
    boolean isTransparent = keyword.equals("transparent");
    openVersion = null;
    openType = isTransparent ? null : name;
    isUserType = keyword.equals("type");
    openTransparent = !isTransparent ? null : lock.transparent.computeIfAbsent(
        name, absent -> new Lock.Transparent(new LinkedHashSet<>(), new LinkedHashSet<>()));
  }

  private void version(int number, Words line) {
    boolean isCurrent = line.first().equals("current");
    Words rest = Words.of(line.rest());
    if (!isCurrent && rest.first().equals("composition")) {
      require(format == 2, "format 1 has no earlier compositions");
      lock.earlierCompositions.add(knownLayout(Shape.parse(rest.rest())));
    } else if (openTransparent != null) {
      (isCurrent ? openTransparent.current() : openTransparent.earlier()).add(knownLayout(Shape.parse(line.rest())));
    } else {
      require(openType != null, "a version must follow a `type` line");
      Words[] parts = headerAndRest(line.rest());
      Version version = new Version(number, header(parts), isCurrent);
      version.lines.add("  " + line.first() + " " + line.rest());
      openVersion = new Draft(version, openType, isUserType, format == 2, Words.of(parts[1].rest()));
      drafts.add(openVersion);
    }
  }

  /** Splits {@code FINGERPRINT id ID REST} after its first and its third word. */
  private static Words[] headerAndRest(String text) {
    Words fingerprint = Words.of(text);
    Words keyword = Words.of(fingerprint.rest());
    require(keyword.first().equals("id"), "expected a fingerprint, `id` and an ID");
    return new Words[] {fingerprint, Words.of(keyword.rest())};
  }

  private static Header header(Words[] parts) {
    return new Header((int) Words.hex(parts[1].first(), 8), Words.hex(parts[0].first(), 10));
  }
}
