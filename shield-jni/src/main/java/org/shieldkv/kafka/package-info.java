/** Encrypts the state stores of Kafka Streams. */
@NullMarked
package org.shieldkv.kafka;

import org.jspecify.annotations.NullMarked;
