package org.shieldkv.server.internal.keys;

import static org.shieldkv.client.ServiceAdmin.EVERY;

import java.util.List;
import org.shieldkv.client.Right;
import org.shieldkv.server.internal.keys.state.CurrentState;
import org.shieldkv.server.internal.keys.state.StateSnapshot;

/** Allows what any of the administrators' grants allows, and nothing else. */
record GrantPolicy(CurrentState currentState) implements KeyPolicy {
  @Override
  public boolean allows(String host, String store, Right right) {
    StateSnapshot state = currentState.current();
    for (String grantedHost : List.of(host, EVERY)) {
      for (String grantedStore : List.of(store, EVERY)) {
        if (state
            .grant(grantedHost, grantedStore)
            .filter(
                grant ->
                    switch (right) {
                      case CREATE -> grant.getMayCreate();
                      case READ -> grant.getMayRead();
                      case COMPACT -> grant.getMayCompact();
                    })
            .isPresent()) {
          return true;
        }
      }
    }
    return false;
  }
}
