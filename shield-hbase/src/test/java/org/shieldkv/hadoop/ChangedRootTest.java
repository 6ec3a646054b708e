package org.shieldkv.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.shieldkv.RollbackException;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;

/** Whole files are changed with no key. */
@Tag("extended")
class ChangedRootTest extends RootCase {
  private static final String OTHER = "data/default/payroll/" + hex(9);

  private FileSystem fs;
  private Path first;
  private Path second;
  private Path foreign;

  @BeforeEach
  void fill() throws IOException {
    fs = server();
    first = flush(fs, REGION, 1);
    second = flush(fs, REGION, 2);
    foreign = flush(fs, OTHER, 3);
  }

  @Test
  void anotherTablesFileIsRefusedUnderAnyName() throws IOException {
    Path planted = copyStored(foreign, at(STORE + "/" + hex(4)));
    assertRefused("is not in the list");
    assertThatIOException().isThrownBy(() -> fs.open(planted));
    hdfs.fs.delete(planted, false);
    copyStored(foreign, first);
    assertRefused("is another file");
  }

  @Test
  void aFileOfTheRootIsNotReadOrLoadedFromOutside() throws IOException {
    Path outside = copyStored(foreign, new Path("/outside/f/" + hex(4)));
    assertThatIOException()
        .isThrownBy(() -> fs.open(outside))
        .withMessageContaining("is not where");
    fs.mkdirs(at("staging/load"));
    assertThatIOException().isThrownBy(() -> fs.rename(outside, at("staging/load/" + hex(4))));
  }

  @Test
  void aFileThatIsSwappedBeforeItsCommitIsRefusedAfterIt() throws IOException {
    Path written = write(fs, REGION + "/.tmp/f/" + hex(4), hex(4));
    copyStored(foreign, written);
    assertThatIOException().isThrownBy(() -> fs.open(written));
    fs.rename(written, at(STORE + "/" + hex(4)));
    assertRefused("is another file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/f/00000000000000000000000000000002", "/f", "", "/..", "/../../.."})
  void aMissingFileOrFolderIsAnErrorAndIsNotMadeAgain(String below) throws IOException {
    Path gone = at(REGION + below);
    hdfs.fs.delete(gone, true);
    assertRefused("is missing");
    for (FileSystem process : List.of(fs, server(), tool())) {
      assertThatIOException()
          .isThrownBy(() -> process.exists(second))
          .withMessageContaining("is missing");
      assertThatIOException().isThrownBy(() -> process.mkdirs(gone));
    }
    assertThat(hdfs.fs.exists(gone)).isFalse();
  }

  @Test
  void aListThatIsMissingOrFromElsewhereIsAnError() throws IOException {
    Path list = listOf(at(STORE));
    copyStored(listOf(foreign.getParent()), list);
    assertRefused("is another list");
    for (Path file : List.of(list, first, second)) {
      hdfs.fs.delete(file, false);
    }
    assertRefused("has no list");
    copyStored(foreign.getParent(), at(STORE));
    assertRefused("has no list");
  }

  @Test
  void aRootIsNotTalkedBackIntoFormat1() throws IOException {
    hdfs.fs.delete(at(".shield-root"), false);
    assertRefused("format 2");
    for (RemoteIterator<LocatedFileStatus> all = hdfs.fs.listFiles(root, true); all.hasNext(); ) {
      Path file = all.next().getPath();
      if (file.getName().startsWith(".shield-")) {
        hdfs.fs.delete(file, false);
      }
    }
    assertRefused("format 2");
    assertThatThrownBy(() -> run(RootCommands::upgrade)).hasMessageContaining("format 2");
  }

  @Test
  void anEmptyLinkCannotBePlantedRenamedOrFilled() throws IOException {
    Path link = write(fs, STORE + "/t=" + hex(5) + "-" + hex(6), "");
    assertThat(hdfs.stored(link)).isEmpty();
    assertVerifies();
    Path toPayroll = at(STORE + "/payroll=" + hex(9) + "-" + hex(3));
    copyStored(link, toPayroll);
    assertRefused("is not in the list");
    hdfs.fs.delete(toPayroll, false);
    copyStored(foreign, link);
    assertRefused("is another file");
  }

  @Test
  void whatALinkLeadsToInTheArchiveIsBoundToItsPath() throws IOException {
    Path archived = archive(fs, first);
    Path salaries = archive(fs, foreign);
    assertVerifies();
    copyStored(salaries.getParent(), archived.getParent());
    hdfs.fs.rename(new Path(archived.getParent(), salaries.getName()), archived);
    assertRefused("has no voucher");
  }

  @ParameterizedTest
  @CsvSource({
    "export/part, -1",
    "export/part, 0",
    "oldWALs/log, -1",
    "oldWALs/log, 0",
    "oldWALs/log, 500"
  })
  void aClosedFileThatIsCutIsAnErrorAndNeverLooksEmpty(String name, int bytes) throws IOException {
    Path file = write(fs, name, "x".repeat(200_000));
    cut(file, bytes);
    assertRefused(file.getName() + " has been");
    assertThat(server().getFileStatus(file).getLen()).isPositive();
  }

  @Test
  void aFileOutsideARootMustEndInASealUnlessItWasFlushed() throws IOException {
    Path file = new Path("/free/part");
    DFSTestUtil.writeFile(fs, file, "x".repeat(200_000));
    cut(file, -1);
    assertThatIOException().isThrownBy(() -> fs.open(file)).withMessageContaining("has been cut");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRolledLogCannotBeCutEvenIfItsCloseWasNotRecorded(boolean isClosed) throws IOException {
    FSDataOutputStream rolled = log(fs, "1", 50);
    log(fs, "2", 5);
    if (isClosed) {
      rolled.close();
    }
    assertVerifies();
    cut(at(LOGS + "/1"), -1);
    assertRefused("has been cut");
    hdfs.fs.delete(at(LOGS + "/1"), false);
    assertRefused("is missing");
  }

  @Test
  void aListFromBeforeARollAdmitsNoEditAfterIt() throws IOException {
    FSDataOutputStream rolled = log(fs, "1", 5);
    FSDataOutputStream next = log(fs, "2", 0);
    Path list = listOf(at(LOGS));
    Path old = saved(list);
    for (FSDataOutputStream out : List.of(rolled, next)) {
      out.write(new byte[100]);
      out.hflush();
    }
    hdfs.fs.delete(listOf(at(LOGS)), false);
    copyStored(old, list);
    assertRefused("is newer than the list");
  }

  @Test
  void aRunningServerNoticesAStoreThatGoesBack() throws IOException {
    Path old = saved(at(STORE));
    flush(fs, REGION, 4);
    copyStored(old, at(STORE));
    assertThatIOException()
        .isThrownBy(() -> fs.listStatus(at(STORE)))
        .withCauseInstanceOf(RollbackException.class);
    assertVerifies();
  }

  @Test
  void acceptGoesOnWithWhatIsThere() throws IOException {
    hdfs.fs.delete(second, false);
    hdfs.fs.delete(listOf(at(OTHER)), false);
    copyStored(foreign, at(STORE + "/" + hex(4)));
    assertThat(run(commands -> commands.accept("Restored", false)).notes())
        .anyMatch(note -> note.contains(hex(2)))
        .anyMatch(note -> note.contains(hex(4)))
        .noneMatch(note -> note.contains(hex(1)));
    assertVerifies();
    assertThat(readAll(fs))
        .containsOnlyKeys(STORE + "/" + hex(1), STORE + "/" + hex(4), OTHER + "/f/" + hex(3));
    assertThat(DFSTestUtil.readFile(fs, fs.listStatus(at("corrupt"))[0].getPath()))
        .contains("Restored");
  }

  @Test
  void acceptMendsARootWhoseMarkIsDamaged() throws IOException {
    archive(fs, first);
    Map<String, String> before = readAll(fs);
    hdfs.flip(at(".shield-root"), 1030);
    assertRefused(".shield-root");
    run(commands -> commands.accept("", false));
    assertVerifies();
    assertThat(readAll(server())).isEqualTo(before);
  }

  @Test
  void whatLeavesTheRootStaysReadable() throws IOException {
    Path away = new Path("/trash/" + UUID.randomUUID());
    fs.mkdirs(away.getParent());
    assertThat(fs.rename(at(REGION), away)).isTrue();
    assertThat(DFSTestUtil.readFile(tool(), new Path(away, "f/" + hex(1)))).isEqualTo(hex(1));
    assertThat(fs.rename(away, at(REGION))).isTrue();
    assertThat(readAll(server())).containsEntry(STORE + "/" + hex(2), hex(2)).hasSize(3);
    assertVerifies();
  }

  @Test
  void aRootThatIsCopiedWholeOpensWhereItArrives() throws IOException {
    archive(fs, first);
    Map<String, String> before = readAll(fs);
    root = copyStored(root, root.suffix("-copy"));
    assertThat(readAll(server())).isEqualTo(before);
    assertThat(readAll(tool())).isEqualTo(before);
  }
}
