package org.shieldkv.internal.text;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;

/** Puts I/O failures in words. The JDK leaves the commonest causes to the exception's class. */
public final class IoErrors {
  private IoErrors() {}

  /** For Hadoop, whose messages go on with the server's stack trace. */
  public static String firstLine(Exception failure) {
    return Printable.of(
        Objects.requireNonNullElse(failure.getMessage(), "")
            .lines()
            .findFirst()
            .orElse(failure.toString()));
  }

  public static String describe(IOException failure) {
    String message = Printable.of(Objects.requireNonNullElse(failure.getMessage(), failure));
    if (failure instanceof NoSuchFileException) {
      return message + ": no such file or folder";
    }
    if (failure instanceof AccessDeniedException) {
      return message + ": permission denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return message + ": it exists already";
    }
    return failure instanceof NotDirectoryException ? message + ": not a folder" : message;
  }

  /** Why a file operation failed, without the path that the JDK puts in its messages. */
  public static String cause(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return "a file is in the way";
    }
    String text = failure instanceof FileSystemException e ? e.getReason() : failure.getMessage();
    return text == null
        ? failure.getClass().getSimpleName()
        : Printable.of(text.lines().findFirst().orElse(""));
  }
}
