package org.shieldkv.cli.internal.command;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.rocksdb.ShieldEnv;
import org.shieldkv.ycsb.internal.client.YcsbException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ended a command into a message and an exit code. */
public final class ErrorMessages {
  private ErrorMessages() {}

  public static int report(Throwable thrown, Console console) {
    Failure failure = classify(thrown);
    if (failure == null) {
      console.warn("This is a bug in SHIELD; please report it with what follows");
      thrown.printStackTrace(console.err());
      console.err().flush();
      return Exit.FAILED.code();
    }
    if (failure.exit() != Exit.CLOSED_PIPE) {
      console.warn(String.valueOf(failure.getMessage()));
    }
    return failure.exit().code();
  }

  private static @Nullable Failure classify(Throwable thrown) {
    String message = String.valueOf(thrown.getMessage());
    if (thrown instanceof Failure failure) {
      return failure;
    }
    if (thrown instanceof ParameterException e) {
      return usage(e);
    }
    if (thrown instanceof ShieldException e) {
      boolean absent = e.reason() == Reason.IO && e.getCause() instanceof NoSuchFileException;
      return new Failure(absent ? Exit.NOT_FOUND : Exit.of(e.reason()), message);
    }
    if (thrown instanceof RocksDBException e) {
      return new Failure(ShieldEnv.reasonOf(e).map(Exit::of).orElseGet(() -> exitOf(e)), message);
    }
    if (thrown instanceof UncheckedIOException e && e.getCause() != null) {
      return classify(e.getCause());
    }
    if (thrown instanceof IOException e) {
      return new Failure(
          e instanceof NoSuchFileException
                  || (e instanceof FileNotFoundException
                      && String.valueOf(e.getMessage()).contains("does not exist"))
              ? Exit.NOT_FOUND
              : Exit.IO,
          IoErrors.describe(e));
    }
    if (thrown instanceof YcsbException) {
      return new Failure(Exit.FAILED, message);
    }
    if (thrown instanceof InvalidPathException) {
      return new Failure(Exit.USAGE, message + "; start Java with LC_ALL=C.UTF-8");
    }
    if (thrown instanceof OutOfMemoryError) {
      return new Failure(Exit.FAILED, "Out of memory; allow more, as in SHIELD_JAVA_OPTS=-Xmx2g");
    }
    return null;
  }

  private static Failure usage(ParameterException e) {
    String name = e.getCommandLine().getCommandSpec().qualifiedName();
    String problem = String.valueOf(e.getMessage());
    if (e instanceof UnmatchedArgumentException unmatched) {
      // The argument itself is not repeated: it may be part of a value that lost its quotes.
      if (unmatched.isUnknownOption()) {
        problem = "Unknown option; put -- before arguments that start with a dash";
      } else if (e.getCommandLine().getSubcommands().isEmpty()) {
        problem = "Too many arguments";
      }
      if (!unmatched.getSuggestions().isEmpty()) {
        problem += ". Did you mean " + unmatched.getSuggestions().get(0) + "?";
      }
    }
    return new Failure(Exit.USAGE, problem + " (see '" + name + " --help')");
  }

  private static Exit exitOf(RocksDBException e) {
    if (e.getStatus() == null) {
      return Exit.FAILED;
    }
    return switch (e.getStatus().getCode()) {
      case Corruption -> Exit.DAMAGED;
      case NotSupported, InvalidArgument -> Exit.UNSUPPORTED;
      case IOError ->
          String.valueOf(e.getMessage()).contains("While lock file") ? Exit.CONFLICT : Exit.IO;
      default -> Exit.FAILED;
    };
  }
}
