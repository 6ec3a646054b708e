package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileInfo;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.io.hfile.ReaderContext;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.regionserver.StoreFileScanner;
import org.jspecify.annotations.Nullable;

/**
 * The parts of HBase that differ between its 2.5 and 2.6 lines, or that it does not make public.
 * Thread-safe.
 *
 * <p>A subclass can be compiled against only one line's constructor. So the classes in {@link
 * #CONSTRUCTED} are made as serialization makes objects: a constructor of a superclass runs, their
 * own does not, and their fields are set afterwards.
 */
final class HBaseVersionHooks {
  static final Set<Class<?>> CONSTRUCTED =
      Set.of(ReaderChooser.class, TableFileReader.class, TableFileScanner.class);

  private static final Class<?>[] SCANNER_PARAMETERS = {
    StoreFileReader.class,
    HFileScanner.class,
    boolean.class,
    boolean.class,
    long.class,
    long.class,
    boolean.class,
    boolean.class
  };

  private final Constructor<?> chooser;
  private final Constructor<?> reader;
  private final Constructor<?> scanner;
  private final Method hfileInfo;

  /** On 2.5 a reader takes the file's count of scanners, and on 2.6 the file. */
  private final @Nullable Field scannerCount;

  HBaseVersionHooks() throws ReflectiveOperationException {
    chooser = inherit(ReaderChooser.class, Object.class.getConstructor());
    hfileInfo = StoreFileInfo.class.getDeclaredMethod("getHFileInfo");
    hfileInfo.setAccessible(true);
    Constructor<?> stock;
    Field count = null;
    try {
      stock = readerTaking(StoreFileInfo.class);
    } catch (NoSuchMethodException older) {
      stock = readerTaking(AtomicInteger.class);
      count = StoreFileInfo.class.getDeclaredField("refCount");
      count.setAccessible(true);
    }
    scannerCount = count;
    reader = inherit(TableFileReader.class, stock);
    try {
      stock = StoreFileScanner.class.getConstructor(SCANNER_PARAMETERS);
    } catch (NoSuchMethodException older) {
      stock =
          StoreFileScanner.class.getConstructor(
              Arrays.copyOf(SCANNER_PARAMETERS, SCANNER_PARAMETERS.length - 1));
    }
    scanner = inherit(TableFileScanner.class, stock);
  }

  HFileInfo hfileInfoOf(StoreFileInfo file) {
    try {
      return (HFileInfo) hfileInfo.invoke(file);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(hfileInfo.toString(), e);
    }
  }

  ReaderChooser newChooser() {
    try {
      return (ReaderChooser) chooser.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(chooser.toString(), e);
    }
  }

  /** HBase's cache and prefetching have no use for a marker. */
  TableFileReader newReader(ReaderContext context, StoreFileInfo file) throws IOException {
    try {
      return (TableFileReader)
          reader.newInstance(
              context,
              hfileInfoOf(file),
              CacheConfig.DISABLED,
              scannerCount == null ? file : scannerCount.get(file),
              file.getConf());
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(reader.toString(), e);
    }
  }

  TableFileScanner newScanner(
      StoreFileReader file,
      HFileScanner cells,
      boolean compacts,
      long readPoint,
      long order,
      boolean hasNoNullColumn) {
    // The last flag has it go backwards by seeks alone, as 2.5 always does.
    Object[] arguments = {
      file,
      cells,
      !compacts,
      file.getHFileReader().hasMVCCInfo(),
      readPoint,
      order,
      hasNoNullColumn,
      true
    };
    try {
      return (TableFileScanner)
          scanner.newInstance(Arrays.copyOf(arguments, scanner.getParameterCount()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(scanner.toString(), e);
    }
  }

  private static Constructor<?> readerTaking(Class<?> counter) throws NoSuchMethodException {
    return StoreFileReader.class.getConstructor(
        ReaderContext.class, HFileInfo.class, CacheConfig.class, counter, Configuration.class);
  }

  /** The JDK exports this factory for libraries, but its compiler warns of any use by name. */
  private static Constructor<?> inherit(Class<?> subclass, Constructor<?> inherited)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(factory.getMethod("getReflectionFactory").invoke(null), subclass, inherited);
  }
}
