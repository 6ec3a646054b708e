package org.shieldkv.server.internal.calls;

import javax.security.auth.x500.X500Principal;

/** Whom a connection's certificate names. */
record Peer(String host, X500Principal subject) {}
