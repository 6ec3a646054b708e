package org.shieldkv.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.wal.WALSplitUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.util.Progressable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The storage fails calls when and how it likes, and HBase must not take that for success. */
class LyingStorageTest extends RootCase {
  private static final String EDITS = REGION + "/recovered.edits/0000000000000000007";

  /** It throws {@link #failure} in place of the calls that {@link #fails} picks. */
  public static final class Lying extends DistributedFileSystem {
    static volatile BiPredicate<String, Path> fails = (call, path) -> false;
    static volatile Supplier<IOException> failure;

    private static void call(String name, Path path) throws IOException {
      if (fails.test(name, path)) {
        throw failure.get();
      }
    }

    @Override
    public boolean rename(Path source, Path target) throws IOException {
      call("rename", source);
      boolean renamed = super.rename(source, target);
      call("reply", source);
      return renamed;
    }

    @Override
    public FSDataInputStream open(Path file, int buffer) throws IOException {
      call("open", file);
      return super.open(file, buffer);
    }

    @Override
    public boolean recoverLease(Path file) throws IOException {
      call("recoverLease", file);
      return super.recoverLease(file);
    }

    @Override
    public boolean mkdir(Path folder, FsPermission permission) throws IOException {
      call("mkdir", folder);
      return super.mkdir(folder, permission);
    }

    @Override
    public FSDataOutputStream createNonRecursive(
        Path file,
        FsPermission permission,
        EnumSet<CreateFlag> flags,
        int buffer,
        short replication,
        long block,
        Progressable progress)
        throws IOException {
      call("create", file);
      return super.createNonRecursive(
          file, permission, flags, buffer, replication, block, progress);
    }
  }

  static Stream<IOException> failuresThatEndASplit() {
    return Stream.of(
        new FileNotFoundException("gone"),
        new EOFException(),
        new RemoteException(FileNotFoundException.class.getName(), "gone"),
        new RemoteException(EOFException.class.getName(), "ended"));
  }

  @AfterEach
  void stopLying() {
    Lying.fails = (call, path) -> false;
  }

  @ParameterizedTest
  @MethodSource("failuresThatEndASplit")
  void noStepOfALogSplitSeemsToHaveNothingToDo(IOException failure) throws IOException {
    FileSystem fs = server("fs.hdfs.impl", Lying.class.getName());
    flush(fs, REGION, 1);
    log(fs, "1", 3).close();
    for (String step : new String[] {"recoverLease", "open", "mkdir", "create", "rename"}) {
      Lying.failure = () -> failure;
      Lying.fails = (call, path) -> call.equals(step) && !path.getName().startsWith(".");

      Throwable thrown =
          catchThrowable(
              () -> {
                ((LeaseRecoverable) fs).recoverLease(at(LOGS + "/1"));
                fs.open(at(LOGS + "/1")).close();
                fs.mkdirs(at(EDITS).getParent());
                fs.createFile(at(EDITS + ".temp")).build().close();
                fs.rename(at(EDITS + ".temp"), at(EDITS));
              });

      assertThat(thrown).as(step).isExactlyInstanceOf(IOException.class);
    }
  }

  @Test
  void editsThatVanishWhileTheyAreWrittenOrCommittedAreAnError() throws IOException {
    FileSystem fs = server();
    FSDataOutputStream open = fs.create(at(EDITS + ".temp"));
    open.write(1);
    hdfs.fs.delete(at(EDITS + ".temp"), false);
    assertThat(catchThrowable(open::close)).isExactlyInstanceOf(IOException.class);

    Path closed = write(fs, EDITS + "-2.temp", "edits");
    hdfs.fs.delete(closed, false);
    assertThatIOException().isThrownBy(() -> fs.exists(closed)).withMessageContaining("is missing");
    assertThat(fs.exists(closed)).as("the split can be tried again").isFalse();
  }

  @Test
  void editsThatVanishWhileHBaseFiltersTheirFolderAreNotLeftOut() throws IOException {
    FileSystem fs = server();
    write(fs, EDITS, "edits");
    assertThat(WALSplitUtil.getSplitEditFilesSorted(fs, at(REGION))).hasSize(1);

    assertThat(
            fs.listStatus(
                at(EDITS).getParent(),
                file -> {
                  try {
                    return hdfs.fs.delete(at(EDITS), false) && fs.getFileStatus(file).isFile();
                  } catch (IOException swallowedByHBase) {
                    return false;
                  }
                }))
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rename", "reply"})
  void whatWasBeingMovedCannotBeInNeitherPlace(String step) throws IOException {
    FileSystem fs = server("fs.hdfs.impl", Lying.class.getName());
    log(fs, "1", 3).close();
    write(fs, "MasterData/WALs/master/log", "edits");
    fs.mkdirs(at("MasterData/recovered.wals"));
    Path[][] moves = {
      {at(LOGS), at(LOGS + "-splitting")},
      {at("MasterData/WALs/master/log"), at("MasterData/recovered.wals/log")}
    };
    for (Path[] move : moves) {
      interrupt(step, fs, move[0], move[1]);
      hdfs.fs.delete(move[0], true);
      hdfs.fs.delete(move[1], true);

      assertThatIOException()
          .isThrownBy(() -> server().exists(move[0]))
          .withMessageContaining("is missing");
      assertThatIOException()
          .isThrownBy(() -> server().listStatus(move[0].getParent()))
          .withMessageContaining("is missing");
      run(commands -> commands.accept("It is lost", false));
      assertVerifies();
    }
  }

  @Test
  void aStoreFileThatARegionHasSeenCannotVanishThoughItsFlushWasNotConfirmed() throws IOException {
    FileSystem fs = server("fs.hdfs.impl", Lying.class.getName());
    flush(fs, REGION, 1);
    Path committed = at(STORE + "/" + hex(2));
    interrupt("reply", fs, write(fs, REGION + "/.tmp/f/" + hex(2), "rows"), committed);
    assertThat(server().listStatus(at(STORE))).hasSize(2);

    hdfs.fs.delete(committed, false);

    assertRefused("is missing");
  }

  private static void interrupt(String step, FileSystem fs, Path source, Path target) {
    Lying.failure = () -> new IOException("Timed out");
    Lying.fails = (call, path) -> call.equals(step) && path.getName().equals(source.getName());
    assertThatIOException().isThrownBy(() -> fs.rename(source, target)).withMessage("Timed out");
  }
}
