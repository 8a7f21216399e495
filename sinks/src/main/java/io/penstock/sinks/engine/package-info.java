/** What an engine supplies to the target sink. Nothing here knows of Flink. */
@NullMarked
package io.penstock.sinks.engine;

import org.jspecify.annotations.NullMarked;
