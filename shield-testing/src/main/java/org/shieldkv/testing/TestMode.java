package org.shieldkv.testing;

/** {@code -Dshield.test.mode=long} runs the randomised suites at full length. */
public final class TestMode {
  public static final boolean LONG = "long".equals(System.getProperty("shield.test.mode"));

  private TestMode() {}

  public static int quickOrLong(int quick, int full) {
    return LONG ? full : quick;
  }
}
