package tuplewire.internal.schema;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** The names of types: what they may hold, and their parts. */
public final class Names {
  public static final int MAX_LENGTH = 1024;

  /** The order of their UTF-8, which is not that of {@link String#compareTo}. */
  public static final Comparator<String> ORDER = Names::compare;

  private static final String LETTER = "[\\w.$\\-[^\\x00-\\x9f\\p{IsWhite_Space}]]";
  private static final Pattern NAME = Pattern.compile(LETTER + "{1," + MAX_LENGTH + "}");
  private static final Pattern WORD = Pattern.compile(LETTER + "+");

  private Names() {}

  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  static boolean isLetter(char c) {
    return c < 0x80 ? Character.isLetterOrDigit(c) || "_.$-".indexOf(c) >= 0 : c > 0x9f && !Character.isSpaceChar(c);
  }

  /** A name without its type arguments. */
  public static String head(String name) {
    int end = name.indexOf('<');
    return end < 0 || name.startsWith("r#<") ? name : name.substring(0, end);
  }

  /** The type arguments of a name, or the parts of a tuple or an array. */
  public static List<String> arguments(String name) {
    List<String> arguments = new ArrayList<>();
    int start = 0;
    while (start < name.length() && "<([".indexOf(name.charAt(start)) < 0) {
      start++;
    }
    int end = name.length() - 1;
    if (++start > end || ">)]".indexOf(name.charAt(end)) < 0) {
      return arguments;
    }
    for (int at = start, depth = 0; at < end; at++) {
      char c = name.charAt(at);
      depth += "<([".indexOf(c) >= 0 ? 1 : ">)]".indexOf(c) >= 0 ? -1 : 0;
      if (depth == 0 && c == ',') {
        arguments.add(name.substring(start, at).strip());
        start = at + 1;
      }
    }
    if (start < end) {
      arguments.add(name.substring(start, end).strip());
    }
    return arguments;
  }

  /** The names and numbers in the text of a type. */
  static List<String> words(String text) {
    return WORD.matcher(text).results().map(word -> word.group()).toList();
  }

  static String punctuation(String text) {
    return WORD.matcher(text).replaceAll("");
  }

  /** Whether {@code full} is {@code plain} in some namespace. */
  public static boolean isInNamespace(String full, String plain) {
    return !plain.contains(".") && full.endsWith("." + plain);
  }

  private static int compare(String a, String b) {
    for (int at = 0; at < Math.min(a.length(), b.length()); at++) {
      if (a.charAt(at) != b.charAt(at)) {
        return Integer.compare(a.codePointAt(at), b.codePointAt(at));
      }
    }
    return a.length() - b.length();
  }
}
