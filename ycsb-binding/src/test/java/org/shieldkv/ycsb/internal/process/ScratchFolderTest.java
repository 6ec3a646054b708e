package org.shieldkv.ycsb.internal.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchFolderTest {
  @TempDir Path temp;

  /** Makes a folder with a secret in it, prints its process id, and waits for ever. */
  static final class Owner {
    private Owner() {}

    public static void main(String[] args) throws Exception {
      new ScratchFolder(Path.of(JobProcess.request(String.class)), "scratch").newSecret("secret");
      System.out.println("pid " + ProcessHandle.current().pid());
      Thread.currentThread().join();
    }
  }

  @Test
  void secretsDifferAndAreForTheOwnerOnly() throws IOException {
    try (ScratchFolder scratch = new ScratchFolder(temp, "scratch")) {
      Path secret = scratch.newSecret("one");

      assertThat(Files.getPosixFilePermissions(secret))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      assertThat(Files.readString(secret)).isNotEqualTo(Files.readString(scratch.newSecret("two")));
    }
  }

  @Test
  void nothingOutsideIsRemoved() throws IOException {
    Path outside = Files.createDirectories(temp.resolve("outside/precious"));
    try (ScratchFolder scratch = new ScratchFolder(temp, "scratch")) {
      Files.createSymbolicLink(scratch.path().resolve("link"), outside.getParent());
      assertThatIllegalArgumentException()
          .isThrownBy(() -> scratch.remove(scratch.path().resolve("../outside")));
    }

    assertThat(temp.toFile().list()).containsExactly("outside");
    assertThat(outside).exists();
  }

  @Test
  void aSignalThatEndsTheProcessRemovesTheFolder() {
    int exitCode =
        JobProcess.run(
            Owner.class,
            List.of(),
            temp.toString(),
            line -> {
              if (line.startsWith("pid ")) {
                assertThat(temp).isNotEmptyDirectory();
                ProcessHandle.of(Long.parseLong(line.substring(4))).orElseThrow().destroy();
              }
            });

    assertThat(exitCode).isEqualTo(128 + 15);
    assertThat(temp).isEmptyDirectory();
  }
}
