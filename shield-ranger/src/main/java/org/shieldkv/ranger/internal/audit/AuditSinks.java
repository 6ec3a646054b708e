package org.shieldkv.ranger.internal.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Date;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ranger.audit.model.AuthzAuditEvent;
import org.apache.ranger.audit.provider.MiscUtil;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;
import org.shieldkv.internal.text.Text;
import org.shieldkv.ranger.internal.bundle.Json;
import org.shieldkv.ranger.internal.engine.AccessDecision;
import org.shieldkv.ranger.internal.engine.AccessRequest;
import org.shieldkv.ranger.internal.engine.ServiceDefinition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ranger's own audit queue and destinations, as {@code shield.ranger.audit} sets them up. */
public final class AuditSinks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AuditSinks.class);
  private static final int MAX_FILE_BYTES = 1 << 20;

  private final String service;
  private final @Nullable AuditPipeline pipeline;
  private final String run = UUID.randomUUID().toString();
  private final AtomicLong sequence = new AtomicLong();

  public AuditSinks(String service, Optional<Path> settingsFile) {
    this.service = service;
    pipeline = settingsFile.map(AuditSinks::start).orElse(null);
  }

  /** It does not wait for a destination. */
  @SuppressWarnings("JavaUtilDate") // Ranger's type.
  public void record(Caller caller, AccessRequest request, AccessDecision verdict) {
    if (pipeline == null) {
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
    pipeline.offer(event);
  }

  /** Delivers what was recorded, or logs that it could not. */
  @Override
  public void close() {
    if (pipeline != null) {
      pipeline.close();
    }
  }

  private static AuditPipeline start(Path file) {
    String what = "The audit settings " + Printable.of(file);
    return new AuditPipeline(read(file, what), what, LOG::error);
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
