package org.shieldkv.ranger.internal.enforcement;

import java.util.List;
import org.shieldkv.ranger.internal.bundle.Bundle;

/**
 * A bundle that has come into force.
 *
 * @param signers the subjects of their certificates; empty if it is from Ranger Admin
 * @param changed the names of the policies that it adds, edits or removes
 */
public record AcceptedBundle(Bundle bundle, List<String> signers, List<String> changed) {}
