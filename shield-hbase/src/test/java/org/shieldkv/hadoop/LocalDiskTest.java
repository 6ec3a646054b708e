package org.shieldkv.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code shield://} over a local disk, where links lead no change out of the root. */
class LocalDiskTest {
  @TempDir Path temp;
  private Path root;
  private Path precious;
  private FileSystem fs;

  @BeforeEach
  void mountALinkedRoot() throws IOException {
    precious = Files.createDirectory(temp.resolve("outside")).resolve("precious");
    Files.writeString(precious, "precious");
    Files.setPosixFilePermissions(precious, PosixFilePermissions.fromString("rw-------"));
    root = Files.createSymbolicLink(temp.resolve("root"), Files.createDirectory(temp.resolve("r")));
    // A root that has a file is in format 1, where no list refuses a planted link first.
    Files.createFile(root.resolve("hbase.version"));
    Configuration configuration = new Configuration();
    configuration.set("shield.fs.underlying", "file");
    configuration.set(
        "shield.key.file", Files.writeString(temp.resolve("key"), "ab".repeat(32)).toString());
    configuration.set("hbase.rootdir", "shield://" + root);
    fs = FileSystem.newInstance(at("").toUri(), configuration);
  }

  @AfterEach
  void nothingOutsideHasChanged() throws IOException {
    fs.close();
    assertThat(precious).hasContent("precious");
    assertThat(Files.getPosixFilePermissions(precious)).hasSize(2);
    assertThat(precious.getParent().toFile().list()).containsExactly("precious");
  }

  @Test
  void filesAreWrittenAppendedToMovedAndDeleted() throws IOException {
    write("a/log", 1);
    try (FSDataOutputStream out = fs.append(at("a/log"))) {
      out.write(2);
      out.hsync();
    }
    assertThat(fs.rename(at("a"), at("b/c"))).isTrue();
    assertThat(fs.rename(at("b/c/log"), at("b"))).isTrue();
    try (FSDataInputStream in = fs.open(at("b/log"))) {
      assertThat(in.readAllBytes()).containsExactly(1, 2);
    }
    assertThatIOException().isThrownBy(() -> fs.delete(at("b"), false));
    assertThat(fs.delete(at("b"), true)).isTrue();
    assertThat(fs.delete(at("b/log"), false)).isFalse();
    assertThat(fs.listStatus(at(""))).hasSize(1);
  }

  @Test
  void aLinkUnderANewFilesNameIsReplaced() throws IOException {
    Files.createSymbolicLink(root.resolve("soft"), precious);
    Files.createLink(root.resolve("hard"), precious);

    assertThatIOException()
        .isThrownBy(() -> fs.setPermission(at("soft"), FsPermission.getFileDefault()));
    write("soft", 1);
    write("hard", 1);
  }

  @Test
  void aLogWithAnotherNameIsNotAppendedTo() throws IOException {
    write("log", 1);
    Files.createSymbolicLink(root.resolve("soft"), root.resolve("log"));
    assertThatIOException().isThrownBy(() -> fs.append(at("soft"))).withMessageContaining("link");
    Files.createLink(temp.resolve("hard"), temp.resolve("r/log"));
    assertThatIOException().isThrownBy(() -> fs.append(at("log"))).withMessageContaining("link");
  }

  @Test
  void nothingIsChangedThroughALinkedFolder() throws IOException {
    write("log", 1);
    Files.createSymbolicLink(
        Files.createDirectory(root.resolve("data")).resolve("f"), precious.getParent());

    assertThatIOException().isThrownBy(() -> write("data/f/precious", 1));
    assertThatIOException().isThrownBy(() -> fs.mkdirs(at("data/f/new/folder")));
    assertThatIOException().isThrownBy(() -> fs.delete(at("data/f/precious"), false));
    assertThatIOException().isThrownBy(() -> fs.rename(at("log"), at("data/f/precious")));
    assertThatIOException().isThrownBy(() -> fs.rename(at("data/f/precious"), at("taken")));
    assertThat(fs.delete(at("data"), true)).isTrue();
  }

  @Test
  void noListIsWrittenThroughALinkedFolder() throws IOException {
    Files.delete(root.resolve("hbase.version"));
    write("data/f/file", 1);
    Path moved = Files.move(root.resolve("data/f"), temp.resolve("moved"));
    Files.createSymbolicLink(root.resolve("data/f"), moved);
    String[] before = moved.toFile().list();

    assertThatIOException().isThrownBy(() -> write("data/f/other", 1));
    assertThatIOException().isThrownBy(() -> fs.delete(at("data/f/file"), false));
    assertThat(before).hasSize(2).containsExactlyInAnyOrder(moved.toFile().list());
  }

  private void write(String name, int value) throws IOException {
    try (FSDataOutputStream out = fs.create(at(name))) {
      out.write(value);
    }
  }

  private org.apache.hadoop.fs.Path at(String name) {
    return new org.apache.hadoop.fs.Path("shield://" + root.resolve(name));
  }
}
