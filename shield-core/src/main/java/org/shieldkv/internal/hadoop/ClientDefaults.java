package org.shieldkv.internal.hadoop;

import org.apache.hadoop.conf.Configuration;

/** What SHIELD's own clients of HDFS do differently, unless their configuration says otherwise. */
public final class ClientDefaults {
  private static final String FIRST_PAUSE =
      "dfs.client.block.write.locateFollowingBlock.initial.delay.ms";
  private static final String RETRIES = "dfs.client.block.write.locateFollowingBlock.retries";
  private static final int HADOOPS_FIRST_PAUSE_MILLIS = 400;
  private static final int HADOOPS_RETRIES = 5;
  private static final int HALVINGS = 7;

  private ClientDefaults() {}

  /**
   * A close often reaches the NameNode a moment before the DataNodes' reports, and Hadoop then
   * pauses for 400 ms, and twice as long each time. SHIELD closes many small files. So its pauses
   * start at a few milliseconds, and there are enough more of them to wait as long in all.
   */
  public static void closePromptly(Configuration configuration) {
    if (configuration.getInt(FIRST_PAUSE, HADOOPS_FIRST_PAUSE_MILLIS)
        == HADOOPS_FIRST_PAUSE_MILLIS) {
      configuration.setInt(FIRST_PAUSE, (HADOOPS_FIRST_PAUSE_MILLIS >> HALVINGS) + 1);
      configuration.setInt(RETRIES, configuration.getInt(RETRIES, HADOOPS_RETRIES) + HALVINGS);
    }
  }
}
