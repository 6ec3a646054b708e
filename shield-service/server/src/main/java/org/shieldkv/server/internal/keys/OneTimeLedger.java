package org.shieldkv.server.internal.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.shieldkv.ShieldException;
import org.shieldkv.client.internal.rpc.Description;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.keys.KeyOrigin;
import org.shieldkv.keys.KeyId;
import org.shieldkv.server.internal.keys.state.StateSnapshot;
import org.shieldkv.server.internal.keys.storage.StateStorage;
import org.shieldkv.server.internal.stored.State;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers which host has had which key of a one-time store.
 *
 * <p>That a key was issued to a host is noted inside its id, so issuing stores nothing. That it was
 * resolved is a claim in the ledger. Both name the host's round, and a re-grant starts the next.
 */
record OneTimeLedger(StateStorage storage, InstantSource clock, Executor tidier) {
  static final int NOTE_BYTES = KeyOrigin.SERVICE_NOTE_BYTES;

  /** For how long a host may ask again with the same receipt. */
  static final Duration RETRY_WINDOW = Duration.ofHours(1);

  private static final Logger LOG = LoggerFactory.getLogger(OneTimeLedger.class);
  private static final Pattern SECTION = Pattern.compile("([0-9a-f]{32})-(\\d{1,9})-(\\d{1,9})");

  /** The note for the ids that are issued to {@code host} now. */
  static byte[] note(StateSnapshot state, String host, String store) {
    return state.isOneTime(store)
        ? Arrays.copyOf(mac(state, "issued", host, store, state.round(host, store)), NOTE_BYTES)
        : new byte[NOTE_BYTES];
  }

  /** Durably records that {@code host} gets this genuine key, or returns false if it has had it. */
  boolean claim(
      StateSnapshot state, String host, String store, KeyId id, byte[] note, byte[] receipt) {
    if (MessageDigest.isEqual(note, note(state, host, store))) {
      return false;
    }
    String section =
        holder(state, host, store)
            + "-"
            + state.round(host, store)
            + "-"
            + KeyOrigin.of(id).masterVersion().orElseThrow();
    long now = clock.instant().getEpochSecond();
    byte[] earlier = storage.claim(section, id.fingerprint(), claimAt(now, state, id, receipt));
    long then = earlier.length < Long.BYTES ? 0 : ByteBuffer.wrap(earlier).getLong();
    return MessageDigest.isEqual(earlier, claimAt(then, state, id, receipt))
        && Math.abs(now - then) <= RETRY_WINDOW.toSeconds();
  }

  /** Starts to drop the claims of past rounds and of destroyed master versions. */
  void tidy(StateSnapshot state) {
    tidier.execute(
        () -> {
          try {
            dropDeadSections(state);
          } catch (ShieldException e) {
            LOG.info("Old one-time claims stay for now: {}", e.getMessage());
          }
        });
  }

  void dropDeadSections(StateSnapshot state) {
    Map<String, Integer> rounds = new HashMap<>();
    for (State.Round round : state.state().getRoundsList()) {
      rounds.put(holder(state, round.getHost(), round.getStore()), round.getNumber());
    }
    Set<Integer> destroyed =
        state.versions().stream()
            .filter(Description.Version::getDestroyed)
            .map(Description.Version::getNumber)
            .collect(toSet());
    for (String section : storage.sections()) {
      Matcher parts = SECTION.matcher(section);
      if (parts.matches()
          && (Integer.parseInt(parts.group(2)) < rounds.getOrDefault(parts.group(1), 0)
              || destroyed.contains(Integer.parseInt(parts.group(3))))) {
        storage.dropSection(section);
      }
    }
  }

  private static byte[] claimAt(long epochSecond, StateSnapshot state, KeyId id, byte[] receipt) {
    byte[] mac =
        mac(state, "claim", id.fingerprint(), HexFormat.of().formatHex(receipt), epochSecond);
    return ByteBuffer.allocate(Long.BYTES + mac.length).putLong(epochSecond).put(mac).array();
  }

  private static String holder(StateSnapshot state, String host, String store) {
    return HexFormat.of().formatHex(mac(state, "holder", host, store, 0), 0, 16);
  }

  /** No name holds a line feed, so the parts cannot run into each other. */
  private static byte[] mac(
      StateSnapshot state, String purpose, String first, String second, long number) {
    byte[] message =
        String.join("\n", purpose, first, second, Long.toString(number)).getBytes(UTF_8);
    return Sha256.hmac(state.state().getLedgerKey().toByteArray(), message, message.length);
  }
}
