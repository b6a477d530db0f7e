package tuplewire;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.UUID;
import tuplewire.core.SchemaStore;

/**
 * A schema store with one file for each schema, in a directory that all the programs see.
 *
 * <p>The first writer creates the directory. To a reader, a directory that is missing is a store that is down, since it
 * may be on a disk that is not mounted yet.
 */
public final class DirectoryStore implements SchemaStore {
  private final Path directory;

  /** Names the directory, and does not touch it yet. */
  public DirectoryStore(Path directory) {
    this.directory = directory;
  }

  @Override
  public Optional<String> get(String key) throws IOException {
    try (InputStream file = Files.newInputStream(path(key))) {
      // One byte more, for the caller to refuse. One bad file is no outage of the whole store.
      return Optional.of(new String(file.readNBytes(Described.MAX_TEXT + 1), StandardCharsets.UTF_8));
    } catch (NoSuchFileException missing) {
      if (Files.isDirectory(directory)) {
        return Optional.empty();
      }
      throw new IOException("the directory " + directory + " does not exist", missing);
    }
  }

  @Override
  public void put(String key, String text) throws IOException {
    Path path = path(key);
    // A directory that was filled beforehand may be read-only.
    if (Files.isDirectory(directory) && get(key).filter(text::equals).isPresent()) {
      return;
    }
    // `Files.createTempFile` would make a file that other users cannot read.
    Path temporary = Files.createDirectories(directory).resolve("." + UUID.randomUUID() + ".tmp");
    try {
      Files.writeString(
          temporary, text, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  private Path path(String key) throws IOException {
    if (!key.matches("[0-9a-fA-F-]+")) {
      throw new IOException("\"" + key + "\" is not the key of a schema");
    }
    return directory.resolve(key + ".lock");
  }
}
