package org.shieldkv.server.internal.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.shieldkv.ShieldException;
import org.shieldkv.client.internal.rpc.JobTicket;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.keys.storage.StateStorage;
import org.shieldkv.server.internal.stored.TicketTerms;
import org.slf4j.LoggerFactory;

/**
 * A ticket carries its own terms under a MAC, so opening a job stores nothing. That it has ended is
 * a claim in the ledger, which is dropped some hours after it would have expired. Thread-safe.
 */
final class Tickets {
  private static final long MAX_LIFETIME_SECONDS = Duration.ofDays(1).toSeconds();
  private static final long HOUR_SECONDS = Duration.ofHours(1).toSeconds();

  /** For replicas whose clocks differ. */
  private static final int HOURS_KEPT = 2;

  private static final String SECTION = "jobs-";

  private final StateStorage storage;
  private final InstantSource clock;
  private final AtomicLong tidiedInHour = new AtomicLong();
  private final Executor tidier;

  Tickets(StateStorage storage, InstantSource clock, Executor tidier) {
    this.tidier = tidier;
    this.storage = storage;
    this.clock = clock;
  }

  /** Gives {@code terms} an id and an expiry. The lifetime is unsigned. */
  JobTicket issue(StateSnapshot state, TicketTerms.Builder terms, long lifetimeSeconds) {
    terms.setId(ByteString.copyFrom(Entropy.bytes(16)));
    terms.setExpiryEpochSecond(
        now()
            + (lifetimeSeconds < 0
                ? MAX_LIFETIME_SECONDS
                : Math.min(lifetimeSeconds, MAX_LIFETIME_SECONDS)));
    ByteString bytes = terms.build().toByteString();
    return JobTicket.newBuilder()
        .setTerms(bytes)
        .setMac(ByteString.copyFrom(mac(state, bytes)))
        .build();
  }

  /** Empty unless this service issued it. */
  Optional<TicketTerms> read(StateSnapshot state, JobTicket ticket) {
    try {
      return MessageDigest.isEqual(mac(state, ticket.getTerms()), ticket.getMac().toByteArray())
          ? Optional.of(TicketTerms.parseFrom(ticket.getTerms()))
          : Optional.empty();
    } catch (InvalidProtocolBufferException e) {
      return Optional.empty();
    }
  }

  boolean isOver(TicketTerms terms) {
    return now() >= terms.getExpiryEpochSecond()
        || storage.isClaimed(sectionOf(terms), idOf(terms));
  }

  void end(TicketTerms terms) {
    storage.claim(sectionOf(terms), idOf(terms), new byte[1]);
    long hour = now() / HOUR_SECONDS;
    if (tidiedInHour.getAndSet(hour) != hour) {
      tidier.execute(this::dropExpired);
    }
  }

  static String idOf(TicketTerms terms) {
    return HexFormat.of().formatHex(terms.getId().toByteArray());
  }

  void dropExpired() {
    try {
      for (String section : storage.sections()) {
        if (section.matches(SECTION + "\\d{1,12}")
            && Long.parseLong(section.substring(SECTION.length())) + HOURS_KEPT
                < now() / HOUR_SECONDS) {
          storage.dropSection(section);
        }
      }
    } catch (ShieldException e) {
      LoggerFactory.getLogger(Tickets.class)
          .info("Old jobs stay in the ledger for now: {}", e.getMessage());
    }
  }

  private long now() {
    return clock.instant().getEpochSecond();
  }

  private static String sectionOf(TicketTerms terms) {
    return SECTION + terms.getExpiryEpochSecond() / HOUR_SECONDS;
  }

  /** The first line differs from each purpose of {@link OneTimeLedger}, which has the same key. */
  private static byte[] mac(StateSnapshot state, ByteString terms) {
    byte[] message = Bytes.concat("ticket\n".getBytes(US_ASCII), terms.toByteArray());
    return Sha256.hmac(state.state().getLedgerKey().toByteArray(), message, message.length);
  }
}
