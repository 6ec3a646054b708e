package org.shieldkv.ranger.internal.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toSet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Date;
import java.util.HashSet;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ranger.audit.model.AuthzAuditEvent;
import org.apache.ranger.audit.provider.AuditProviderFactory;
import org.apache.ranger.audit.provider.DummyAuditProvider;
import org.apache.ranger.audit.provider.MiscUtil;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.settings.SettingValues;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.internal.text.Text;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.engine.Request;
import org.shieldkv.ranger.internal.engine.ServiceDefinition;
import org.shieldkv.ranger.internal.engine.Verdict;

/** Ranger's own audit queue and destinations, as {@code shield.ranger.audit} sets them up. */
final class AuditSinks implements AutoCloseable {
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final Pattern DESTINATION =
      Pattern.compile("xasecure\\.audit\\.destination\\.([^.]+)");
  private static final Set<String> BUILT_IN =
      Set.of("file", "hdfs", "solr", "elasticsearch", "amazon_cloudwatch", "kafka", "log4j");

  private static final String QUEUE_THREADS = "org.apache.ranger.audit.queue.";
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(10);

  private final String service;
  private final Set<Thread> queues = new HashSet<>();
  private final @Nullable AuditProviderFactory factory;
  private final String run = UUID.randomUUID().toString();
  private final AtomicLong sequence = new AtomicLong();

  AuditSinks(SettingValues values) {
    service = values.rangerService();
    synchronized (AuditSinks.class) {
      Set<Thread> others = queueThreads();
      factory = values.get(Setting.RANGER_AUDIT).map(AuditSinks::start).orElse(null);
      queues.addAll(queueThreads());
      queues.removeAll(others);
    }
  }

  /** It does not wait for a destination. */
  @SuppressWarnings("JavaUtilDate") // Ranger's type.
  void record(Caller caller, Request request, Verdict verdict) {
    if (factory == null) {
      return;
    }
    long number = sequence.getAndIncrement();
    AuthzAuditEvent event = new AuthzAuditEvent();
    event.setEventId(run + "-" + number);
    event.setSeqNum(number);
    event.setEventTime(new Date());
    event.setLogType("RangerAudit");
    event.setRepositoryName(service);
    event.setAgentId(ServiceDefinition.TYPE);
    event.setAgentHostname(MiscUtil.getHostname());
    event.setAclEnforcer("ranger-acl");
    event.setUser(caller.user());
    event.setClientIP(caller.address());
    event.setResourceType(request.access().resource());
    event.setResourcePath(request.store() + "/" + request.name());
    event.setAccessType(request.access().toString());
    event.setAction(request.access().toString());
    event.setAccessResult((short) (verdict.allowed() ? 1 : 0));
    event.setPolicyId(verdict.policy());
    event.setPolicyVersion(verdict.policyVersion());
    factory.getAuditProvider().log(event);
  }

  /** Drains the queues. Ranger's shutdown only asks their threads to, and they are daemons. */
  @Override
  public void close() {
    if (factory != null) {
      factory.shutdown();
    }
    long deadline = System.nanoTime() + DRAIN_LIMIT.toNanos();
    try {
      for (Thread queue : queues) {
        NANOSECONDS.timedJoin(queue, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Set<Thread> queueThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith(QUEUE_THREADS))
        .collect(toSet());
  }

  private static AuditProviderFactory start(Path file) {
    String what = "The audit settings " + Printable.of(file);
    Properties properties = read(file, what);
    // Ranger would log a destination that it does not know, and audit nothing.
    for (String name : properties.stringPropertyNames()) {
      Matcher destination = DESTINATION.matcher(name);
      if (destination.matches()
          && !BUILT_IN.contains(destination.group(1).toLowerCase(Locale.ROOT))
          && !properties.containsKey(name + ".classname")) {
        throw Json.refusal(
            what, "name the unknown destination " + Printable.of(destination.group(1)));
      }
    }
    AuditProviderFactory factory = new AuditProviderFactory();
    try {
      factory.init(properties, ServiceDefinition.TYPE);
    } catch (RuntimeException | LinkageError e) {
      throw Json.refusal(
          what,
          "do not work ("
              + Printable.of(e)
              + "); a destination other than file needs its jars in SHIELD_JARS");
    }
    if (factory.getAuditProvider() instanceof DummyAuditProvider) {
      throw Json.refusal(
          what, "turn on no destination; add a line like xasecure.audit.destination.file=true");
    }
    return factory;
  }

  /** Ranger's plug-ins have these settings in Hadoop's XML. */
  private static Properties read(Path file, String what) {
    Properties properties = new Properties();
    try {
      byte[] bytes = SmallFiles.read(file, MAX_FILE_BYTES);
      char[] chars = Text.decode(bytes);
      if (chars == null) {
        throw Json.refusal(what, "must be text in UTF-8");
      }
      String text = new String(chars).strip();
      if (text.startsWith("<")) {
        org.apache.hadoop.conf.Configuration xml = new org.apache.hadoop.conf.Configuration(false);
        xml.addResource(new ByteArrayInputStream(text.getBytes(UTF_8)), true);
        xml.forEach(entry -> properties.setProperty(entry.getKey(), entry.getValue()));
      } else {
        properties.load(new StringReader(text));
      }
    } catch (IOException e) {
      throw Json.refusal(what, "cannot be read: " + IoErrors.cause(e));
    } catch (ShieldException e) {
      throw e;
    } catch (RuntimeException e) {
      throw Json.refusal(what, "are neither properties nor Hadoop's XML");
    }
    properties.replaceAll((name, value) -> value.toString().strip());
    return properties;
  }
}
