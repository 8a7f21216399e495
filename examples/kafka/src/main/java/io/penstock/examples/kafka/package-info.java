/** An example of the DataStream API. */
@NullMarked
package io.penstock.examples.kafka;

import org.jspecify.annotations.NullMarked;
