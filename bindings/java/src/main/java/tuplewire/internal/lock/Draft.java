package tuplewire.internal.lock;

import static tuplewire.internal.lock.Words.memberName;
import static tuplewire.internal.lock.Words.quote;
import static tuplewire.internal.lock.Words.require;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tuplewire.core.Bytes;
import tuplewire.internal.schema.Body;
import tuplewire.internal.schema.Body.Kind;
import tuplewire.internal.schema.Definition;
import tuplewire.internal.schema.Field;
import tuplewire.internal.schema.Member;
import tuplewire.internal.schema.Shape;
import tuplewire.internal.schema.Variant;

/** One version while its lines are being read. */
final class Draft {
  private static final Set<String> OF_FORMAT_2 =
      Set.of("marker", "release", "format", "renamed", "migrated", "merged", "loses", "by", "at", "is", "discriminant");

  final Version version;
  private final String name;
  private final boolean isUserType;
  private final boolean isFormat2;
  private final Kind kind;
  private final long codecVersion;
  private final List<Field> fields = new ArrayList<>();
  private final List<Variant> variants = new ArrayList<>();
  private final List<String> aliases = new ArrayList<>();
  private final Map<String, List<String>> markers = new HashMap<>();
  /** The names and identities of the members, each after the number of its variant. */
  private final Set<String> labels = new HashSet<>();
  private String subject;
  private String codec = "";

  Draft(Version version, String name, boolean isUserType, boolean isFormat2, Words kindAndVersion) {
    this.version = version;
    this.name = name;
    this.isUserType = isUserType;
    this.isFormat2 = isFormat2;
    subject = name;
    kind = switch (kindAndVersion.first() + (kindAndVersion.rest().isEmpty() ? "" : " N")) {
      case "struct" -> Kind.STRUCT;
      case "enum" -> Kind.ENUM;
      case "fallback" -> Kind.FALLBACK;
      case "hand-written N" -> Kind.HAND_WRITTEN;
      case "unguarded N" -> Kind.UNGUARDED;
      default -> throw new IllegalArgumentException(
          "the kind must be `struct`, `enum`, `fallback`, `hand-written N` or `unguarded N`");
    };
    codecVersion = kindAndVersion.rest().isEmpty() ? 0 : Words.number(kindAndVersion.rest());
  }

  /** Takes one line of the version. */
  void add(String keyword, String text) {
    require(belongs(keyword), quote(keyword) + " does not belong here");
    Words words = Words.of(text);
    switch (keyword) {
      case "field" -> addField(text);
      case "variant" -> addVariant(text);
      case "codec" -> codec = Words.typeName(text);
      case "for" -> subject = text;
      case "alias" -> aliases.add(memberName(text));
      case "marker" -> markers.put(memberName(words.first()), List.of(words.rest().split("\\s+")));
      case "release" -> version.releases.add(Words.number(text));
      case "renamed" -> version.renamed = Words.typeName(text);
      case "migrated", "loses" -> version.isMigrated = true;
      case "merged" -> version.isMerged = true;
      case "uses" -> version.uses.put(Words.typeName(words.rest()), Words.hex(words.first(), 10));
      default -> require(
          Set.of("omits", "serde", "sample", "format").contains(keyword), quote(keyword) + " does not belong here");
    }
  }

  Definition define() {
    Body body = new Body(kind, fields, variants, subject, codec, codecVersion);
    if (body.isOpaque()) {
      require(!codec.isEmpty(), "the `codec` line is missing");
    } else {
      body.allFields().forEach(field -> Words.knownLayout(field.shape()));
    }
    return new Definition(name, version.header.id(), aliases, markers, isUserType, body);
  }

  private boolean belongs(String keyword) {
    return switch (keyword) {
      case "field" -> kind == Kind.STRUCT || kind == Kind.HAND_WRITTEN || !variants.isEmpty();
      case "variant" -> kind == Kind.ENUM;
      case "codec", "for", "omits", "serde", "sample" -> kind != Kind.STRUCT && kind != Kind.ENUM;
      default -> isFormat2 || !OF_FORMAT_2.contains(keyword);
    };
  }

  private void addField(String text) {
    Marks marks = new Marks(text, Set.of("default", "by", "at", "is", "alias"));
    int colon = marks.declaration.indexOf(':');
    require(colon >= 0, "expected `name: type`");
    String own = memberName(marks.declaration.substring(0, colon).strip());
    Shape shape = Shape.parse(marks.declaration.substring(colon + 1));
    Field field = new Field(own, shape, marks.aliases, marks.identitiesOf(own), marks.defaulted, marks.defaultBody);
    claim(variants.size(), field);
    (variants.isEmpty() ? fields : variants.get(variants.size() - 1).fields()).add(field);
  }

  private void addVariant(String text) {
    Marks marks = new Marks(text, Set.of("other", "discriminant", "is", "alias"));
    String own = memberName(marks.declaration);
    Variant variant = new Variant(own, marks.aliases, marks.identitiesOf(own), marks.other, new ArrayList<>());
    claim(0, variant);
    variants.add(variant);
  }

  private void claim(int place, Member<?> member) {
    member.identities().forEach(it -> require(labels.add(place + " is " + it), "`is " + it + "` occurs twice"));
    require(labels.add(place + " " + member.name()), "`" + member.name() + "` occurs twice");
  }

  /** The line of a field or a variant: its declaration, then marks, each after a bar. */
  private final class Marks {
    final String declaration;
    final List<String> aliases = new ArrayList<>();
    final List<String> identities = new ArrayList<>();
    boolean other;
    boolean defaulted;
    Bytes defaultBody;

    Marks(String text, Set<String> allowed) {
      String[] parts = text.split("\\|", -1);
      declaration = parts[0].strip();
      Arrays.stream(parts).skip(1).map(part -> Words.of(part.strip())).forEach(mark -> {
        require(allowed.contains(mark.first()) && belongs(mark.first()), quote(mark.first()) + " does not belong here");
        take(mark.first(), mark.rest());
      });
    }

    List<String> identitiesOf(String own) {
      return identities.isEmpty() && isFormat2 ? List.of(own) : identities;
    }

    private void take(String keyword, String text) {
      other |= keyword.equals("other");
      defaulted |= keyword.equals("default");
      if (keyword.equals("alias")) {
        aliases.add(memberName(text));
      } else if (keyword.equals("is")) {
        memberName(text.replaceFirst("#[0-9]+$", ""));
        identities.add(text);
      } else if (keyword.equals("default") && !text.isEmpty() && !text.equals("varies")) {
        require(text.startsWith("="), "expected `= HEX` or `varies` after `default`, not " + quote(text));
        defaultBody = Bytes.of(HexFormat.of().parseHex(text.substring(1).strip()));
      }
    }
  }
}
