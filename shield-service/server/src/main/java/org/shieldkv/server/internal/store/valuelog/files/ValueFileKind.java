package org.shieldkv.server.internal.store.valuelog.files;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** A file's id is the epoch of its writer in the upper half, and a count in the lower. */
public enum ValueFileKind {
  LOG(".vlog"),
  CHECKPOINT(".checkpoint");

  private static final Pattern NAME = Pattern.compile("(\\d{6,10})-(\\d{6,10})\\.[a-z]+");

  private final String suffix;

  ValueFileKind(String suffix) {
    this.suffix = suffix;
  }

  public static long firstIdOf(int epoch) {
    return (long) epoch << Integer.SIZE | 1;
  }

  public static int epochOf(long id) {
    return (int) (id >>> Integer.SIZE);
  }

  public String nameOf(long id) {
    return String.format(Locale.ROOT, "%06d-%06d%s", epochOf(id), (int) id, suffix);
  }

  /** The ids of those among {@code names} that are of this kind, in order. */
  public long[] idsIn(List<String> names) {
    LongStream.Builder ids = LongStream.builder();
    for (String name : names) {
      Matcher parts = NAME.matcher(name);
      if (parts.matches()) {
        long id = Long.parseLong(parts.group(1)) << Integer.SIZE | Long.parseLong(parts.group(2));
        if (nameOf(id).equals(name)) {
          ids.add(id);
        }
      }
    }
    return ids.build().sorted().distinct().toArray();
  }
}
