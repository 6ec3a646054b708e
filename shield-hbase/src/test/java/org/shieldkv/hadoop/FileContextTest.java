package org.shieldkv.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.fs.CreateFlag.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileContextCreateMkdirBaseTest;
import org.apache.hadoop.fs.FileContextMainOperationsBaseTest;
import org.apache.hadoop.fs.FileContextPermissionBase;
import org.apache.hadoop.fs.FileContextTestHelper;
import org.apache.hadoop.fs.FileContextURIBase;
import org.apache.hadoop.fs.FileContextUtilBase;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Options.CreateOpts;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.ipc.RemoteException;
import org.junit.AfterClass;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.experimental.runners.Enclosed;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;

/** {@link ShieldFs}, under Hadoop's own suites and as Spark uses it. */
@RunWith(Enclosed.class)
public class FileContextTest {
  @ClassRule public static final TemporaryFolder FOLDER = new TemporaryFolder();

  private static Hdfs hdfs;

  @BeforeClass
  public static void start() throws IOException {
    // With no setting for the scheme: starting HDFS has had Hadoop look for file systems.
    hdfs = new Hdfs(FOLDER.getRoot(), 1);
  }

  @AfterClass
  public static void stop() {
    hdfs.close();
  }

  private static FileContext context() throws IOException {
    return FileContext.getFileContext(URI.create(hdfs.uri("shield")), hdfs.configuration());
  }

  public static class Uses {
    private static Path write(FileContext context, String path, String text) throws IOException {
      try (OutputStream out =
          context.create(
              new Path(path),
              EnumSet.of(CREATE),
              CreateOpts.createParent(),
              CreateOpts.checksumParam(ChecksumOpt.createDisabled()))) {
        out.write(text.getBytes(UTF_8));
      }
      return new Path(path);
    }

    private static String read(FileContext context, Path file) throws IOException {
      try (InputStream in = context.open(file)) {
        return new String(in.readAllBytes(), UTF_8);
      }
    }

    @Test
    public void aCheckpointIsEncryptedAndReplacedOnlyWhenAsked() throws IOException {
      FileContext context = context();
      Path target = write(context, "/offsets/1", "the older offsets");
      Path next = write(context, "/offsets/.1.tmp", "the newer offsets");

      assertThatThrownBy(() -> context.rename(next, target))
          .isInstanceOf(FileAlreadyExistsException.class);
      context.rename(next, target, Rename.OVERWRITE);

      assertThat(read(context, target)).isEqualTo("the newer offsets");
      assertThat(context.getFileStatus(target).getLen()).isEqualTo(17);
      assertThat(hdfs.shows("er offsets")).isFalse();
    }

    @Test
    public void anOverwritingRenameThatFailsLeavesItsTarget() throws IOException {
      FileContext context = context();
      Path target = write(context, "/full/1", "old");
      Path next = write(context, "/roomy/1", "new".repeat(1000));
      hdfs.fs.setQuota(target.getParent(), Long.MAX_VALUE, 2000);

      assertThatIOException().isThrownBy(() -> context.rename(next, target, Rename.OVERWRITE));

      assertThat(read(context, target)).isEqualTo("old");
    }

    @Test
    public void aConfigurationWithoutDefaultsNeedsOnlyTheSettingOfFileContext() throws IOException {
      Configuration bare = new Configuration(false);
      bare.set("shield.key.file", hdfs.configuration().get("shield.key.file"));
      bare.set("shield.store", "bare");
      bare.set("fs.AbstractFileSystem.shield.impl", "org.shieldkv.hadoop.ShieldFs");
      FileContext context = FileContext.getFileContext(URI.create(hdfs.uri("shield")), bare);

      assertThat(read(context, write(context, "/bare/file", "text"))).isEqualTo("text");
    }

    @Test
    public void aNameServiceGetsNoPort() throws IOException {
      Configuration configuration = hdfs.configuration();
      HATestUtil.setFailoverConfigurations(
          configuration,
          "warehouse",
          List.of(hdfs.cluster.getNameNode().getNameNodeAddress()),
          ConfiguredFailoverProxyProvider.class);
      FileContext context = FileContext.getFileContext(configuration);
      Path source = write(context, "shield://warehouse/served/a", "text");
      Path target = new Path("shield://warehouse/served/b");

      context.rename(context.getFileStatus(source).getPath(), target, Rename.OVERWRITE);

      assertThat(context.listStatus(target.getParent()).next().getPath()).isEqualTo(target);
      assertThat(read(context, target)).isEqualTo("text");
    }

    @Test
    public void contextsShareOneClientThatAProgramCannotClose() throws IOException {
      FileContext context = context();
      Path file = write(context, "/shared/file", "text");
      FileSystem.get(URI.create(hdfs.uri("shield")), hdfs.configuration()).close();
      try (OutputStream first = context.create(new Path("/shared/a"), EnumSet.of(CREATE));
          OutputStream second = context().create(new Path("/shared/b"), EnumSet.of(CREATE))) {
        first.write(1);
        second.write(2);
        assertThat(hdfs.cluster.getNamesystem().getNumActiveClients()).isEqualTo(1);
      }

      assertThat(read(context, file)).isEqualTo("text");
    }

    @Test
    public void aContextWithAnotherKeyUsesThatKey() throws IOException {
      Path file = write(context(), "/keyed/file", "text");
      Configuration other = hdfs.configuration();
      other.set("shield.key.file", Hdfs.newKeyFile(FOLDER.getRoot()).toString());
      FileContext stranger = FileContext.getFileContext(URI.create(hdfs.uri("shield")), other);

      assertThatIOException().isThrownBy(() -> read(stranger, file)).withMessageContaining("key");
    }

    @Test
    public void theContextsOwnUmaskAndAclsReachTheStorage() throws IOException {
      FileContext context = context();
      context.setUMask(new FsPermission("000"));
      Path file = write(context, "/open/file", "text");
      assertThat(hdfs.fs.getFileStatus(file).getPermission()).isEqualTo(new FsPermission("666"));

      List<AclEntry> entries = AclEntry.parseAclSpec("user:ada:r--", true);
      context.modifyAclEntries(file, entries);
      assertThat(hdfs.fs.getAclStatus(file).getEntries()).containsAll(entries);
      context.removeAcl(file);
      assertThat(context.getAclStatus(file).getEntries()).isEmpty();
    }
  }

  public static class MainOperations extends FileContextMainOperationsBaseTest {
    @Before
    @Override
    public void setUp() throws Exception {
      fc = context();
      super.setUp();
    }

    @Override
    protected FileContextTestHelper createFileContextHelper() {
      return new FileContextTestHelper("/main");
    }

    @Override
    protected Path getDefaultWorkingDirectory() {
      return fc.getHomeDirectory();
    }

    @Override
    protected boolean listCorruptedBlocksSupported() {
      return false;
    }

    @Override
    protected IOException unwrapException(IOException e) {
      return e instanceof RemoteException remote ? remote.unwrapRemoteException() : e;
    }
  }

  public static class CreateAndMkdir extends FileContextCreateMkdirBaseTest {
    @Before
    @Override
    public void setUp() throws Exception {
      fc = context();
      super.setUp();
    }

    @Override
    protected FileContextTestHelper createFileContextHelper() {
      return new FileContextTestHelper("/mkdir");
    }
  }

  public static class Permissions extends FileContextPermissionBase {
    @Override
    protected FileContext getFileContext() throws IOException {
      return context();
    }
  }

  public static class Uris extends FileContextURIBase {
    @Before
    @Override
    public void setUp() throws IOException {
      fc1 = context();
      fc2 = context();
    }
  }

  public static class Utilities extends FileContextUtilBase {
    @Before
    @Override
    public void setUp() throws Exception {
      fc = context();
      super.setUp();
    }
  }
}
