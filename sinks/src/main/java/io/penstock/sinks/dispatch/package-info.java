/** Takes elements to each scope's destinations, and keeps one scope's trouble from the others. It knows nothing of Flink. */
@NullMarked
package io.penstock.sinks.dispatch;

import org.jspecify.annotations.NullMarked;
