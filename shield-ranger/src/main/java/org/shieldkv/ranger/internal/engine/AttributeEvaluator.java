package org.shieldkv.ranger.internal.engine;

import java.util.Objects;
import org.apache.ranger.plugin.conditionevaluator.RangerAbstractConditionEvaluator;
import org.apache.ranger.plugin.policyengine.RangerAccessRequest;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ranger.internal.condition.Attributes;
import org.shieldkv.ranger.internal.condition.Condition;

/** Ranger's engine makes one, by its name, for each condition. Of several values, any will do. */
public final class AttributeEvaluator extends RangerAbstractConditionEvaluator {
  /** Where a request's context has the user's {@link Attributes}. */
  static final String CONTEXT = "shield.attributes";

  private @Nullable Condition compiled;

  public AttributeEvaluator() {}

  @Override
  public void init() {
    compiled = Condition.anyOf(condition.getValues().stream().map(Condition::parse).toList());
  }

  /** It throws rather than guess, since a deny that does not match allows. */
  @Override
  public boolean isMatched(RangerAccessRequest request) {
    return Objects.requireNonNull(compiled)
        .holdsFor((Attributes) Objects.requireNonNull(request.getContext().get(CONTEXT)));
  }
}
