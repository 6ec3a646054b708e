package org.shieldkv.hadoop.internal.entry;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;

/**
 * What Hadoop's service loader finds in place of the real file system. A class that the loader
 * cannot link ends the search for every scheme, so this one is compiled for Java 8 and refers to no
 * other of SHIELD. Where the real one can run, it registers that. Elsewhere it takes {@code
 * shield://} itself, and says what is missing.
 */
public final class Registration extends FilterFileSystem {
  private static final String SCHEME = "shield";
  private static final String REAL = "org.shieldkv.hadoop.ShieldFileSystem";

  private final Optional<String> obstacle = register();

  /** Hadoop files this class under the result, which must not displace the real one. */
  @Override
  public String getScheme() {
    return obstacle.isPresent() ? SCHEME : SCHEME + ".registration";
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    throw new IOException(obstacle.orElse("Use " + SCHEME + "://, and not " + name.getScheme()));
  }

  /** Hadoop closes a file system that failed to initialise, and this one wraps none. */
  @Override
  public void close() {}

  private static Optional<String> register() {
    Class<?> real;
    try {
      real = Class.forName(REAL, false, Registration.class.getClassLoader());
    } catch (UnsupportedClassVersionError e) {
      return Optional.of(
          "shield:// needs Java 17 or later, and this is Java "
              + System.getProperty("java.version"));
    } catch (ClassNotFoundException | LinkageError e) {
      return Optional.of("shield:// needs Hadoop 3.3.6 or later, and could not be loaded: " + e);
    }
    // FileContext has no service loader, and learns of a scheme only from a setting.
    Configuration.addDefaultResource("org/shieldkv/hadoop/shield-default.xml");
    try {
      schemes().put(SCHEME, real);
      return Optional.empty();
    } catch (ReflectiveOperationException | RuntimeException e) {
      return Optional.of("On this Hadoop, shield:// needs the setting fs.shield.impl=" + REAL);
    }
  }

  /** A default for {@code fs.shield.impl} would miss each configuration that loads no defaults. */
  @SuppressWarnings("unchecked")
  private static Map<String, Class<?>> schemes() throws ReflectiveOperationException {
    Field table = FileSystem.class.getDeclaredField("SERVICE_FILE_SYSTEMS");
    table.setAccessible(true);
    return (Map<String, Class<?>>) table.get(null);
  }
}
