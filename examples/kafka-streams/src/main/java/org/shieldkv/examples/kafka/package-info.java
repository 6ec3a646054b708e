/** A Kafka Streams application with encrypted state. */
@NullMarked
package org.shieldkv.examples.kafka;

import org.jspecify.annotations.NullMarked;
