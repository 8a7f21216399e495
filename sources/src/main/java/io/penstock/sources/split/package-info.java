/** The source's splits and state, as Flink stores them. */
@NullMarked
package io.penstock.sources.split;

import org.jspecify.annotations.NullMarked;
