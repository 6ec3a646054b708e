package org.shieldkv.hadoop.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.LoggerFactory;

/**
 * Turns SHIELD's guards on without a setting. Like HDFS's own defaults, these reach every Hadoop
 * configuration of the process, and a site's files override them.
 */
final class DefaultCoprocessors {
  private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

  private DefaultCoprocessors() {}

  /** A server opens its root before it loads any coprocessor. */
  static void add(Configuration site) {
    Configuration.addDefaultResource("org/shieldkv/hadoop/shield-hbase-default.xml");
    warnUnlessListed(
        site,
        "org.shieldkv.hbase.RegionStoreGuard",
        "a table definition that cannot work is accepted",
        "hbase.coprocessor.master.classes");
    warnUnlessListed(
        site,
        "org.shieldkv.hbase.BulkLoadGuard",
        "a bulk load leaves its plaintext source",
        "hbase.coprocessor.user.region.classes",
        "hbase.coprocessor.region.classes");
  }

  private static void warnUnlessListed(
      Configuration site, String guard, String consequence, String... lists) {
    if (HBaseProcess.isServer()
        && Stream.of(lists).noneMatch(list -> site.getTrimmedStringCollection(list).contains(guard))
        && REPORTED.add(guard)) {
      LoggerFactory.getLogger(DefaultCoprocessors.class)
          .warn("Add {} to {}. Without it, {}", guard, lists[0], consequence);
    }
  }
}
