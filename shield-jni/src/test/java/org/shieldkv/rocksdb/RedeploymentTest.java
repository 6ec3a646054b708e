package org.shieldkv.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.shieldkv.testing.TestMode.quickOrLong;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.shieldkv.ShieldSettings;
import org.shieldkv.testing.ChildJvm;

/** What is left of an application that a container has loaded and dropped, again and again. */
class RedeploymentTest {
  @TempDir Path folder;

  /** Its flush has one of RocksDB's threads ask this class loader's key source. */
  public static final class Application {
    public static void main(String[] arguments) throws Exception {
      try (ShieldEnv shield = ShieldEnv.open(ShieldSettings.builder().key(new byte[32]).build());
          Options options = shield.applyTo(new Options().setCreateIfMissing(true));
          FlushOptions wait = new FlushOptions();
          RocksDB db = RocksDB.open(options, "db")) {
        db.put(new byte[1], new byte[1]);
        db.flush(wait);
      }
    }

    private Application() {}
  }

  /**
   * Takes whether RocksJava is shared, and prints the copies and the class loaders that are left.
   */
  public static final class Container {
    private static URLClassLoader loader(Predicate<String> jars, ClassLoader parent)
        throws Exception {
      List<URL> urls = new ArrayList<>();
      for (String entry : ChildJvm.testClassPath().stream().filter(jars).toList()) {
        urls.add(Path.of(entry).toUri().toURL());
      }
      return new URLClassLoader(urls.toArray(URL[]::new), parent);
    }

    private static void run(ClassLoader loader) throws Exception {
      loader
          .loadClass(Application.class.getName())
          .getMethod("main", String[].class)
          .invoke(null, (Object) new String[0]);
    }

    private static WeakReference<ClassLoader> deploy(Predicate<String> jars, ClassLoader parent)
        throws Exception {
      try (URLClassLoader loader = loader(jars, parent)) {
        run(loader);
        return new WeakReference<>(loader);
      }
    }

    public static void main(String[] arguments) throws Exception {
      Predicate<String> shared =
          jar -> Boolean.parseBoolean(arguments[0]) && jar.contains("rocksdbjni");
      ClassLoader parent = loader(shared, ClassLoader.getPlatformClassLoader());
      ClassLoader lasting = loader(shared.negate(), parent);
      List<ClassLoader> together = List.of(lasting, loader(shared.negate(), parent));
      ExecutorService threads = Executors.newCachedThreadPool();
      for (Future<Object> supported :
          threads.invokeAll(
              together.stream()
                  .map(
                      loader ->
                          (Callable<Object>)
                              () ->
                                  loader
                                      .loadClass(ShieldEnv.class.getName())
                                      .getMethod("isSupported")
                                      .invoke(null))
                  .toList())) {
        assertThat(supported.get()).isEqualTo(true);
      }
      run(lasting);
      List<WeakReference<ClassLoader>> dropped = new ArrayList<>();
      for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
        dropped.add(deploy(shared.negate(), parent));
        System.gc();
      }
      run(lasting);
      for (int i = 0; i < 50 && dropped.stream().anyMatch(loader -> loader.get() != null); i++) {
        System.gc();
        Thread.sleep(20);
      }
      System.out.printf(
          "%s copies, %s loaders%n",
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(line -> line.matches(".*r-xp.*libshieldjni.*"))
              .count(),
          dropped.stream().filter(loader -> loader.get() != null).count());
      // As after a kill, nothing is deleted at the exit.
      Runtime.getRuntime().halt(0);
    }

    private Container() {}
  }

  @Test
  void overOneRocksJavaAllShareOneCopyOfTheLibraryAndLeaveNoFile() throws Exception {
    int deployments = quickOrLong(4, 300);

    assertThat(
            new ChildJvm()
                .in(folder)
                .flag("-Xcheck:jni")
                .run(0, Container.class.getName(), true, deployments))
        .isEqualTo("1 copies, 0 loaders\n");
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files).noneMatch(file -> file.toString().endsWith(".so"));
    }
  }

  @Test
  void aClassLoaderWithItsOwnRocksJavaIsCollectedToo() throws Exception {
    assertThat(new ChildJvm().in(folder).run(0, Container.class.getName(), false, 2))
        .endsWith(" 0 loaders\n");
  }
}
