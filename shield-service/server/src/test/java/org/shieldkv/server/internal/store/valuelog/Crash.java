package org.shieldkv.server.internal.store.valuelog;

import com.google.common.collect.Lists;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.rocksdb.internal.storage.RemoteStorage;

/**
 * Counts the changes that a store makes to its parts, and lets none through from a given one on.
 */
final class Crash {
  private static final Set<String> CHANGES =
      Set.of("append", "sync", "create", "delete", "put", "replace");

  private final AtomicLong left;
  private volatile String fatal = "";

  Crash(long afterSteps) {
    left = new AtomicLong(afterSteps);
  }

  static Crash never() {
    return new Crash(Long.MAX_VALUE);
  }

  void now() {
    left.set(-1);
  }

  void atNext(String method) {
    fatal = method;
  }

  boolean hasHappened() {
    return left.get() < 0;
  }

  <T> T watch(Class<T> type, T part) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : call(part, method, arguments)));
  }

  private Object call(Object part, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals(fatal)) {
      now();
    }
    if (CHANGES.contains(method.getName())) {
      step();
    }
    if (method.getName().equals("merge")) {
      arguments[0] =
          Lists.transform(
              (List<?>) arguments[0],
              change -> {
                step();
                return change;
              });
    }
    try {
      Object result = method.invoke(part, arguments);
      if (method.getName().equals("replace")) {
        step();
      }
      return method.getName().equals("create")
          ? watch(RemoteStorage.Writer.class, (RemoteStorage.Writer) result)
          : result;
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private void step() {
    if (left.decrementAndGet() < 0) {
      throw new ShieldException(Reason.IO, "crashed");
    }
  }
}
