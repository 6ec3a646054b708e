package org.shieldkv.internal.settings;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** How the values of access control and attestation are written. */
final class AccessSyntax {
  static final Syntax<URI> ADMIN = AccessSyntax::admin;
  static final Syntax<String> SERVICE =
      Syntax.matching("\\w[\\w-]{0,254}", "a name of letters, digits, dashes and underscores");
  static final Syntax<String> USER =
      Syntax.matching(
          "[^:\\p{Cntrl}]{1,1024}", "a user's name or a Kerberos principal, without a colon");
  static final Syntax<Address> SERVER =
      (text, folder) -> Address.list(text, Address.SERVICE_PORT, 1).get(0);
  static final Syntax<Set<String>> MEASUREMENTS = AccessSyntax::measurements;
  static final Syntax<UserRules> USER_RULES = (text, folder) -> UserRules.parse(text);

  private AccessSyntax() {}

  private static URI admin(String text, Path folder) throws Syntax.Malformed {
    String form =
        "like https://ranger.example.com:6182; without TLS, anyone on the way could write the policies";
    Syntax.matching("(?i)https://[\\w.:\\[\\]-]{1,300}(/[\\w./-]{0,300})?", form)
        .parse(text, folder);
    try {
      return new URI("https" + text.substring("https".length()).replaceFirst("/+$", ""))
          .parseServerAuthority();
    } catch (URISyntaxException e) {
      throw new Syntax.Malformed("must be " + form);
    }
  }

  private static Set<String> measurements(String text, Path folder) throws Syntax.Malformed {
    Syntax<String> one =
        Syntax.matching("\\p{XDigit}{64}", "one or more MRENCLAVE values of 64 hexadecimal digits");
    Set<String> all = new TreeSet<>();
    for (String item : Syntax.items(text).isEmpty() ? List.of("") : Syntax.items(text)) {
      all.add(one.parse(item.toLowerCase(Locale.ROOT), folder));
    }
    return Collections.unmodifiableSet(all);
  }
}
