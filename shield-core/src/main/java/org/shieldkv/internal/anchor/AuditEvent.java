package org.shieldkv.internal.anchor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;

/**
 * An operator's overriding of an anchor.
 *
 * @param user who the caller says that it is
 * @param reason the operator's own words
 * @param finding what the check said just before
 */
public record AuditEvent(Action action, String user, String reason, String finding) {
  public static final int MAX_CHARS = 1024;

  /** An event is recorded before it takes effect. */
  public enum Action {
    ACCEPT,
    /** The accept before it did not finish. */
    ACCEPT_FAILED,
    RELEASE;

    @Override
    public String toString() {
      return "anchor-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** By the user of this process, on this host. */
  public static AuditEvent here(Action action, String reason, String finding) {
    if (reason.length() > MAX_CHARS) {
      throw new ShieldException(
          Reason.ARGUMENT, "A reason has at most " + MAX_CHARS + " characters");
    }
    return new AuditEvent(
        action,
        System.getProperty("user.name") + "@" + hostName(),
        reason,
        finding.substring(0, Math.min(finding.length(), MAX_CHARS)));
  }

  /** What follows an {@link Action#ACCEPT} that did not succeed. */
  public AuditEvent failedBy(Exception cause) {
    return here(Action.ACCEPT_FAILED, reason, String.valueOf(cause.getMessage()));
  }

  /** Durably adds a line to {@code audit.log} in {@code folder}. */
  public void appendTo(Path folder, Slot slot) {
    Path file = folder.resolve("audit.log");
    try {
      PrivateFiles.createFolders(folder);
      try (FileChannel log =
          FileChannel.open(file, Set.of(CREATE, APPEND, DSYNC), PrivateFiles.OWNER_ONLY)) {
        for (ByteBuffer rest = UTF_8.encode(toJson(slot) + "\n"); rest.hasRemaining(); ) {
          log.write(rest);
        }
      }
      PrivateFiles.sync(folder);
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, "The audit log cannot be written: " + IoErrors.describe(e), e);
    }
  }

  public String toJson(Slot slot) {
    return Stream.of(
            field("time", Instant.now()),
            field("action", action),
            field("store", slot.store()),
            field("name", slot.name()),
            field("user", user),
            field("reason", reason),
            field("finding", finding))
        .collect(joining(",", "{", "}"));
  }

  private static String field(String name, Object value) {
    return "\"%s\":\"%s\""
        .formatted(name, Printable.of(value).replace("\\", "\\\\").replace("\"", "\\\""));
  }

  /** The JDK would ask DNS. */
  private static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname"), ISO_8859_1).strip();
    } catch (IOException e) {
      return "unknown";
    }
  }
}
