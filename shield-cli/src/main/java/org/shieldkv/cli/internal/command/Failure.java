package org.shieldkv.cli.internal.command;

/** Ends a command with one line that names the cause and the remedy. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Exit exit;

  public Failure(Exit exit, String message) {
    super(message);
    this.exit = exit;
  }

  Exit exit() {
    return exit;
  }

  public static Failure usage(String message) {
    return new Failure(Exit.USAGE, message);
  }

  public static Failure notFound(String message) {
    return new Failure(Exit.NOT_FOUND, message);
  }

  public static Failure conflict(String message) {
    return new Failure(Exit.CONFLICT, message);
  }

  public static Failure unsupported(String message) {
    return new Failure(Exit.UNSUPPORTED, message);
  }
}
