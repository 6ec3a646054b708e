package org.shieldkv.internal.text;

/** How far a mistyped name is from a known one. */
public final class EditDistance {
  private static final int MAX_COMPARED_CHARS = 64;

  private EditDistance() {}

  /** Counts insertions, deletions, replacements and swaps of neighbours. */
  public static int between(String typed, String known) {
    int length = Math.min(typed.length(), MAX_COMPARED_CHARS);
    int[][] edits = new int[length + 1][known.length() + 1];
    for (int i = 0; i <= length; i++) {
      for (int j = 0; j <= known.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int best = edits[i - 1][j - 1] + (typed.charAt(i - 1) == known.charAt(j - 1) ? 0 : 1);
        best = Math.min(best, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
        if (i > 1
            && j > 1
            && typed.charAt(i - 1) == known.charAt(j - 2)
            && typed.charAt(i - 2) == known.charAt(j - 1)) {
          best = Math.min(best, 1 + edits[i - 2][j - 2]);
        }
        edits[i][j] = best;
      }
    }
    return edits[length][known.length()];
  }
}
