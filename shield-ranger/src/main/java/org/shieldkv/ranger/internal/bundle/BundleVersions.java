package org.shieldkv.ranger.internal.bundle;

/** Ranger's counters of changes. One that a hand-written bundle leaves out is 0. */
public record BundleVersions(long policies, long users, long roles) {
  public boolean anyBefore(BundleVersions other) {
    return policies < other.policies || users < other.users || roles < other.roles;
  }

  @Override
  public String toString() {
    return "policies %s, users %s, roles %s".formatted(policies, users, roles);
  }
}
