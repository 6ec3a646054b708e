package org.shieldkv.server.internal.keys;

import static org.shieldkv.client.ServiceAdmin.EVERY;

import java.util.Optional;
import java.util.stream.Stream;
import org.shieldkv.client.Right;
import org.shieldkv.server.internal.keys.state.CurrentState;
import org.shieldkv.server.internal.keys.state.StateSnapshot;

/** Allows what any of the administrators' grants allows, and nothing else. */
record GrantPolicy(CurrentState currentState) implements KeyPolicy {
  @Override
  public boolean allows(String host, String store, Right right) {
    StateSnapshot state = currentState.current();
    return Stream.of(
            state.grant(host, store),
            state.grant(host, EVERY),
            state.grant(EVERY, store),
            state.grant(EVERY, EVERY))
        .flatMap(Optional::stream)
        .anyMatch(
            grant ->
                switch (right) {
                  case CREATE -> grant.getMayCreate();
                  case READ -> grant.getMayRead();
                  case COMPACT -> grant.getMayCompact();
                });
  }
}
