package org.shieldkv.cli.internal.command;

import java.util.LinkedHashMap;
import java.util.Map;
import org.shieldkv.ShieldException.Reason;

/** The exit codes. Scripts depend on the numbers, so they never change. */
public enum Exit {
  OK(0, "Success"),
  FAILED(1, "Any other failure"),
  USAGE(2, "The command line is wrong"),
  NOT_FOUND(3, "No such key, column family, database or file"),
  SETTINGS(4, "The settings, or a file that they name, are missing or wrong"),
  KEY(5, "Wrong passphrase, keyring or store name, no grant, or a retired or revoked key"),
  DAMAGED(6, "Stored bytes are damaged or were tampered with"),
  PLAINTEXT(7, "A file is not encrypted"),
  UNSUPPORTED(8, "A format, platform or database option is not supported"),
  CONFLICT(9, "The database is in use, or something would be lost"),
  IO(10, "The storage or the output failed"),
  UNFINISHED(11, "Some files are still to be rewritten"),
  UNAVAILABLE(12, "A server, ZooKeeper, the KMS, Ranger or the anchor cannot be reached"),
  ROLLBACK(13, "The files, or a server, are older than what is vouched for"),
  DENIED(14, "The policies do not allow it, or a login, quote or approval is refused"),
  UNEXPECTED(15, "A record did not have the expected value, so nothing was changed"),
  /** What a shell reports for a program that SIGPIPE ended. */
  CLOSED_PIPE(141, "The reader of the output went away");

  private final int code;
  private final String meaning;

  Exit(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }

  public static Exit of(Reason reason) {
    return switch (reason) {
      case SETTINGS -> SETTINGS;
      case ARGUMENT -> USAGE;
      case KEY -> KEY;
      case DAMAGED -> DAMAGED;
      case PLAINTEXT -> PLAINTEXT;
      case UNSUPPORTED -> UNSUPPORTED;
      case CONFLICT -> CONFLICT;
      case IO -> IO;
      case UNAVAILABLE -> UNAVAILABLE;
      case ROLLBACK -> ROLLBACK;
      case DENIED -> DENIED;
      case CLOSED -> FAILED;
    };
  }

  public static Map<String, String> meanings() {
    Map<String, String> meanings = new LinkedHashMap<>();
    for (Exit exit : values()) {
      meanings.put(Integer.toString(exit.code), exit.meaning);
    }
    return meanings;
  }

  public int code() {
    return code;
  }
}
