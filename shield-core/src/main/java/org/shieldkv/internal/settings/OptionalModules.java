package org.shieldkv.internal.settings;

import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/** Finds the libraries that only some settings need, and names one that is missing. */
public final class OptionalModules {
  private OptionalModules() {}

  /** The implementation of {@code provider} in {@code shield-client}. */
  public static <T> T fromClient(Class<T> provider, String setting) {
    return ServiceLoader.load(provider, provider.getClassLoader())
        .findFirst()
        .orElseThrow(() -> missing(setting, "org.shieldkv:shield-client", null));
  }

  public static ShieldException missing(String setting, String artifact, @Nullable Error cause) {
    String message = setting + " needs " + artifact + " on the class path; add that dependency";
    return new ShieldException(Reason.UNSUPPORTED, message, cause);
  }
}
