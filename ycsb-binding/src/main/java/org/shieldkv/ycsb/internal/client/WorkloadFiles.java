package org.shieldkv.ycsb.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.internal.text.Text;

/** Reads workloads: A to F from the jar, others from files as editors save them. */
public final class WorkloadFiles {
  private static final Pattern BUILT_IN = Pattern.compile("[a-f]");
  private static final int MAX_FILE_BYTES = 1 << 20;

  private WorkloadFiles() {}

  /** Takes a letter from A to F, in either case, or else a path. */
  public static Properties load(String workload) {
    Matcher letter = BUILT_IN.matcher(workload.toLowerCase(Locale.ROOT));
    return letter.matches() ? builtIn(letter.group()) : fromFile(Path.of(workload));
  }

  private static Properties builtIn(String letter) {
    String resource = "/org/shieldkv/ycsb/workloads/workload" + letter;
    try {
      return parse(Resources.toString(Resources.getResource(WorkloadFiles.class, resource), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Properties fromFile(Path file) {
    String problem;
    try {
      char[] text = Text.decode(SmallFiles.read(file, MAX_FILE_BYTES));
      if (text != null) {
        return parse(new String(text));
      }
      problem = Text.NOT_TEXT + "; save it as UTF-8";
    } catch (IOException e) {
      problem = "cannot be read: " + IoErrors.cause(e) + "; name a file, or a letter from a to f";
    } catch (IllegalArgumentException e) {
      problem = "has a \\u without four hexadecimal digits; write a backslash as \\\\";
    }
    throw new ShieldException(Reason.SETTINGS, "Workload " + Printable.of(file) + " " + problem);
  }

  /** To YCSB, "true" with a space after it is false. */
  private static Properties parse(String text) throws IOException {
    Properties raw = new Properties();
    raw.load(new StringReader(text));
    Properties stripped = new Properties();
    for (String name : raw.stringPropertyNames()) {
      stripped.setProperty(
          Text.strip(name).toString(), Text.strip(raw.getProperty(name, "")).toString());
    }
    return stripped;
  }
}
