package org.shieldkv.hbase.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SupportedFeaturesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"2.5.5", "2.5.12-hadoop3", "2.6.0", "2.6.17-SNAPSHOT", "2.6.1.7.3-vendor"})
  void anyReleaseOfBothLinesIsTaken(String version) throws IOException {
    assertThat(SupportedFeatures.findHooks(version)).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.4.18", "2.7.0", "2.50.1", "3.0.0-beta-1", "Unknown"})
  void anotherLineIsRefused(String version) {
    assertThatThrownBy(() -> SupportedFeatures.findHooks(version))
        .isInstanceOf(DoNotRetryIOException.class)
        .hasMessageContaining(version + ", which is not of the 2.5 or 2.6 line");
  }

  @ParameterizedTest
  @CsvSource({
    // The region store overrides these.
    "regionserver.RegionCoprocessorHost, preStoreFileReaderOpen",
    "regionserver.StoreFileReader, getLastRowKey",
    "regionserver.DefaultStoreEngine, createStoreFlusher",
    // It calls these, and the last by reflection.
    "regionserver.StoreEngine, requireWritingToTmpDirFirst",
    "regionserver.HStoreFile, EARLIEST_PUT_TS",
    "regionserver.StoreFileInfo, getHFileInfo",
    // With this one renamed, there is an abstract method that it does not implement.
    "io.hfile.HFileScanner, seekBefore"
  })
  void aReleaseThatLacksAHookIsRefusedWithItsName(String type, String member) throws Exception {
    Method check =
        new RenamingLoader("org.apache.hadoop.hbase." + type, member)
            .loadClass(SupportedFeatures.class.getName())
            .getMethod("requireHBase");

    assertThat(catchThrowable(() -> check.invoke(null)).getCause())
        .hasMessageContaining("The region store does not work with HBase 2.")
        .hasMessageContaining(member.substring(1));
  }

  /** Loads HBase and the region store anew, with another first letter in one member's name. */
  private static final class RenamingLoader extends ClassLoader {
    private final String type;
    private final String member;

    RenamingLoader(String type, String member) {
      super(SupportedFeaturesTest.class.getClassLoader());
      this.type = type;
      this.member = member;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("org.apache.hadoop.hbase.") && !name.startsWith("org.shieldkv.hbase.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        if (in == null) {
          throw new ClassNotFoundException(name);
        }
        String text = new String(in.readAllBytes(), ISO_8859_1);
        byte[] bytes =
            (name.equals(type) ? text.replace(member, "x" + member.substring(1)) : text)
                .getBytes(ISO_8859_1);
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
