package org.shieldkv.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystemContractBaseTest;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractContractAppendTest;
import org.apache.hadoop.fs.contract.AbstractContractContentSummaryTest;
import org.apache.hadoop.fs.contract.AbstractContractCreateTest;
import org.apache.hadoop.fs.contract.AbstractContractDeleteTest;
import org.apache.hadoop.fs.contract.AbstractContractGetFileStatusTest;
import org.apache.hadoop.fs.contract.AbstractContractLeaseRecoveryTest;
import org.apache.hadoop.fs.contract.AbstractContractMkdirTest;
import org.apache.hadoop.fs.contract.AbstractContractOpenTest;
import org.apache.hadoop.fs.contract.AbstractContractRenameTest;
import org.apache.hadoop.fs.contract.AbstractContractRootDirectoryTest;
import org.apache.hadoop.fs.contract.AbstractContractSafeModeTest;
import org.apache.hadoop.fs.contract.AbstractContractSeekTest;
import org.apache.hadoop.fs.contract.AbstractContractSetTimesTest;
import org.apache.hadoop.fs.contract.AbstractContractUnbufferTest;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.junit.After;
import org.junit.AfterClass;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.experimental.runners.Enclosed;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;

/** Hadoop's own suites, held to the options of HDFS except for concat and path handles. */
@RunWith(Enclosed.class)
public class ContractTest {
  @ClassRule public static final TemporaryFolder FOLDER = new TemporaryFolder();

  private static Hdfs hdfs;
  private static FileSystem shield;

  @BeforeClass
  public static void start() throws IOException {
    hdfs = new Hdfs(FOLDER.getRoot(), 1);
    shield = hdfs.shield("fs.permissions.umask-mode", "062");
  }

  @AfterClass
  public static void stop() throws IOException {
    shield.close();
    hdfs.close();
  }

  private static String likeAnHFile(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString().replace("-", "");
  }

  private static final class Contract extends AbstractFSContract {
    private static final String AS_ON_HDFS =
        """
        test.root-tests-enabled is-case-sensitive supports-append supports-atomic-directory-delete
        supports-atomic-rename supports-block-locality supports-seek rejects-seek-past-eof
        supports-strict-exceptions supports-unix-permissions rename-returns-false-if-dest-exists
        rename-returns-false-if-source-missing supports-settimes supports-getfilestatus
        supports-unbuffer supports-hflush supports-hsync supports-positioned-readable""";

    Contract(Configuration configuration) {
      super(configuration);
      for (String option : AS_ON_HDFS.split("\\s+", -1)) {
        configuration.setBoolean(getConfKey(option), true);
      }
    }

    @Override
    public FileSystem getTestFileSystem() {
      return shield;
    }

    @Override
    public String getScheme() {
      return "shield";
    }

    @Override
    public Path getTestPath() {
      return new Path("/test");
    }
  }

  public static class Append extends AbstractContractAppendTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class ContentSummary extends AbstractContractContentSummaryTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class Create extends AbstractContractCreateTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class Delete extends AbstractContractDeleteTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class GetFileStatus extends AbstractContractGetFileStatusTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class LeaseRecovery extends AbstractContractLeaseRecoveryTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class Mkdir extends AbstractContractMkdirTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class Open extends AbstractContractOpenTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class Rename extends AbstractContractRenameTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class RootDirectory extends AbstractContractRootDirectoryTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class SafeMode extends AbstractContractSafeModeTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class Seek extends AbstractContractSeekTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class SetTimes extends AbstractContractSetTimesTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class Unbuffer extends AbstractContractUnbufferTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }
  }

  public static class SeekWriteOnce extends AbstractContractSeekTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }

    @Override
    protected Path path(String name) throws IOException {
      return super.path(likeAnHFile(name));
    }
  }

  public static class OpenWriteOnce extends AbstractContractOpenTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }

    @Override
    protected Path path(String name) throws IOException {
      return super.path(likeAnHFile(name));
    }
  }

  public static class UnbufferWriteOnce extends AbstractContractUnbufferTest {
    @Override
    protected AbstractFSContract createContract(Configuration configuration) {
      return new Contract(configuration);
    }

    @Override
    protected Path path(String name) throws IOException {
      return super.path(likeAnHFile(name));
    }
  }

  public static class Operations extends FileSystemContractBaseTest {
    @Before
    public void connect() {
      fs = shield;
    }

    @Override
    protected String getDefaultWorkingDirectory() {
      return shield.getHomeDirectory().toUri().getPath();
    }

    @After
    public void returnHome() {
      shield.setWorkingDirectory(shield.getHomeDirectory());
    }
  }
}
