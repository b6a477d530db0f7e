package tuplewire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class LayersTest {
  /** A package may use only those before it. */
  private static final List<String> LAYERS = List.of(
      ".core", ".internal.schema", ".generated", ".internal.lock", ".internal.evolve", ".internal.stream", "",
      ".internal.config", ".kafka", ".kryo");

  private static final Pattern OURS = Pattern.compile("(?m)^(?:package|import|import static) tuplewire([.a-z]*)[.;]");

  @Test
  void packagesDependOneWay() throws IOException {
    try (var files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        var layers = OURS.matcher(Files.readString(file)).results().map(it -> LAYERS.indexOf(it.group(1))).toList();
        assertTrue(layers.get(0) >= 0, file + " is in no layer");
        assertEquals(List.of(), layers.stream().filter(layer -> layer > layers.get(0)).toList(), file.toString());
      }
    }
  }
}
