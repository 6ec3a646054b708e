package org.shieldkv.ranger.internal.engine;

/**
 * What a user wants.
 *
 * @param name a label, or for {@link Access#KEY} one of create, read and compact
 */
public record AccessRequest(String store, String name, Access access) {}
