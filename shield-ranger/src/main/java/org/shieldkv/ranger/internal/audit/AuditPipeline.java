package org.shieldkv.ranger.internal.audit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ranger.audit.model.AuditEventBase;
import org.apache.ranger.audit.provider.AuditHandler;
import org.apache.ranger.audit.provider.MiscUtil;
import org.apache.ranger.audit.provider.MultiDestAuditProvider;
import org.apache.ranger.audit.queue.AuditAsyncQueue;
import org.apache.ranger.audit.queue.AuditBatchQueue;
import org.apache.ranger.audit.queue.AuditFileCacheProviderSpool;
import org.apache.ranger.audit.queue.AuditFileQueue;
import org.apache.ranger.audit.queue.AuditSummaryQueue;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.engine.ServiceDefinition;

/**
 * Ranger's audit queues and destinations, joined so that a close loses nothing. Events pass an
 * async queue or a file cache, then an optional summary queue, then each destination's own queue.
 * Thread-safe.
 *
 * <p>Ranger's {@code AuditProviderFactory} is not used. Its shutdown stops the last queues before
 * the first has emptied, and it also runs from a JVM hook while the server still takes requests.
 * Here each queue stops the next one, after it has handed over its last event.
 */
final class AuditPipeline implements AutoCloseable {
  private static final String PROVIDER = "xasecure.audit.provider";
  private static final String DESTINATIONS = "xasecure.audit.destination.";
  private static final Pattern DESTINATION =
      Pattern.compile(Pattern.quote(DESTINATIONS) + "([^.]+)");
  private static final Set<String> ON = Set.of("true", "enable", "enabled");
  private static final String WAIT_SETTING = "xasecure.audit.shutdown.hook.max.wait.seconds";
  private static final int DEFAULT_WAIT_SECONDS = 30;
  private static final String PACKAGE = "org.apache.ranger.audit.";
  private static final Map<String, String> CLASSES =
      Map.of(
          "amazon_cloudwatch", PACKAGE + "destination.AmazonCloudWatchAuditDestination",
          "elasticsearch", PACKAGE + "destination.ElasticSearchAuditDestination",
          "file", PACKAGE + "destination.FileAuditDestination",
          "hdfs", PACKAGE + "destination.HDFSAuditDestination",
          "kafka", PACKAGE + "provider.kafka.KafkaAuditProvider",
          "log4j", PACKAGE + "destination.Log4JAuditDestination",
          "solr", PACKAGE + "destination.SolrAuditDestination");

  /** Where events enter. {@code offer} never waits for a destination. */
  private record Entrance(Predicate<AuditEventBase> offer, Runnable stop) {}

  private final Properties settings;
  private final String what;
  private final Consumer<String> errors;
  private final Map<String, AuditLink> destinations = new LinkedHashMap<>();
  private final Entrance entrance;

  // Guarded by this.
  private boolean closed;
  private long dropped;

  /**
   * @param what names the settings in a refusal
   * @param errors is told, from any thread, when events are or may be lost
   */
  AuditPipeline(Properties settings, String what, Consumer<String> errors) {
    this.settings = settings;
    this.what = what;
    this.errors = errors;
    // Or Hadoop's JVM hook closes the file system while the server's hook drains into it.
    settings.putIfAbsent(DESTINATIONS + "hdfs.config.fs.automatic.close", "false");
    MiscUtil.setApplicationType(ServiceDefinition.TYPE);
    List<AuditHandler> branches = new ArrayList<>();
    try {
      for (Map.Entry<String, String> destination : enabledClasses().entrySet()) {
        branches.add(startBranch(destination.getKey(), destination.getValue()));
      }
      entrance = startEntrance(summarized(joined(branches)));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      branches.forEach(AuditHandler::stop);
      throw e instanceof ShieldException refusal
          ? refusal
          : Json.refusal(
              what,
              "do not work (%s); a destination other than file needs its jars in SHIELD_JARS"
                  .formatted(Printable.of(e)));
    }
  }

  /** It does not wait for a destination, so it drops the event if the first queue is full. */
  synchronized void offer(AuditEventBase event) {
    if (closed) {
      errors.accept("An audit event came after the audit was closed, and is lost");
    } else if (!entrance.offer().test(event) && dropped++ == 0) {
      errors.accept("Audit events are being lost: the queue is full, or the file cache fails");
    }
  }

  /** Waits, for a limited time, until each destination or its spool has every accepted event. */
  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      if (dropped > 0) {
        errors.accept(dropped + " audit events could not be queued since the start, and are lost");
      }
    }
    int seconds = MiscUtil.getIntProperty(settings, WAIT_SETTING, DEFAULT_WAIT_SECONDS);
    long deadline = System.nanoTime() + SECONDS.toNanos(seconds);
    // Behind a file cache, this call reaches the destinations themselves, which may hang.
    Thread stopper = new Thread(entrance.stop(), "shield-audit-close");
    stopper.setDaemon(true);
    stopper.start();
    destinations.forEach(
        (name, link) -> {
          if (!link.awaitEnd(deadline)) {
            errors.accept(
                "The audit destination %s did not finish in %s s (%s); its last events may be lost"
                    .formatted(Printable.of(name), seconds, WAIT_SETTING));
          }
        });
  }

  /** The class of each destination that is turned on, by its name. */
  private Map<String, String> enabledClasses() {
    Map<String, String> enabled = new LinkedHashMap<>();
    for (String key : new TreeSet<>(settings.stringPropertyNames())) {
      Matcher destination = DESTINATION.matcher(key);
      if (!destination.matches()) {
        continue;
      }
      String name = destination.group(1);
      String type = get(key + ".classname", CLASSES.getOrDefault(lowerCase(name), ""));
      if (type.isEmpty()) {
        throw Json.refusal(what, "name the unknown destination " + Printable.of(name));
      }
      if (ON.contains(lowerCase(get(key, "")))) {
        enabled.put(name, type);
      }
    }
    if (enabled.isEmpty() || !isTrue("xasecure.audit.is.enabled", true)) {
      throw Json.refusal(
          what, "turn on no destination; add a line like xasecure.audit.destination.file=true");
    }
    return enabled;
  }

  private AuditHandler startBranch(String name, String type) throws ReflectiveOperationException {
    String prefix = DESTINATIONS + name;
    AuditHandler destination =
        Class.forName(type).asSubclass(AuditHandler.class).getConstructor().newInstance();
    destination.init(settings, prefix);
    destination.start();
    AuditLink link = new AuditLink(destination, errors);
    destinations.put(name, link);
    String queue = get(prefix + ".queue", "batch");
    String queuePrefix = prefix + "." + queue;
    return switch (lowerCase(queue)) {
      case "none" -> link;
      case "async" -> new AuditStage(AuditAsyncQueue::new, link, settings, queuePrefix);
      case "batch" ->
          new AuditStage(AuditBatchQueue::new, spooled(link, queuePrefix), settings, queuePrefix);
      default -> {
        link.stop();
        throw Json.refusal(
            what, "name the unknown queue " + Printable.of(queue) + "; use batch, async or none");
      }
    };
  }

  private AuditLink spooled(AuditLink destination, String prefix) {
    if (!get(prefix + ".queuetype", "").equalsIgnoreCase("filequeue")) {
      return destination;
    }
    AuditFileQueue files = new AuditFileQueue(destination);
    files.init(settings, prefix + ".filequeue");
    files.start();
    return new AuditLink(files, errors);
  }

  private static AuditHandler joined(List<AuditHandler> branches) {
    if (branches.size() == 1) {
      return branches.get(0);
    }
    MultiDestAuditProvider all = new MultiDestAuditProvider();
    all.addAuditProviders(branches);
    return all;
  }

  private AuditLink summarized(AuditHandler next) {
    AuditLink link = next instanceof AuditLink linked ? linked : new AuditLink(next, errors);
    return isTrue(PROVIDER + ".summary.enabled", false)
        ? new AuditLink(new AuditStage(AuditSummaryQueue::new, link, settings, PROVIDER), errors)
        : link;
  }

  private Entrance startEntrance(AuditLink link) {
    if (!isTrue(PROVIDER + ".filecache.is.enabled", false)) {
      AuditStage queue = new AuditStage(AuditAsyncQueue::new, link, settings, PROVIDER + ".async");
      return new Entrance(queue::offer, queue::stop);
    }
    AuditFileCacheProviderSpool cache = new AuditFileCacheProviderSpool(link);
    if (!cache.init(settings, PROVIDER + ".filecache")) {
      throw Json.refusal(what, "need a usable folder in " + PROVIDER + ".filecache.filespool.dir");
    }
    cache.start();
    return new Entrance(
        event -> {
          cache.stashLogs(event);
          return cache.isSpoolingSuccessful();
        },
        // The cache's own stop() would interrupt a delivery. Its files are already flushed.
        link::stop);
  }

  private String get(String key, String fallback) {
    String value = settings.getProperty(key, "");
    return value.isEmpty() ? fallback : value;
  }

  private boolean isTrue(String key, boolean fallback) {
    return MiscUtil.getBooleanProperty(settings, key, fallback);
  }

  private static String lowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
