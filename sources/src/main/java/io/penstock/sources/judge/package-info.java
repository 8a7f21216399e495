/** Decides which changed rows match their table's filter. */
@NullMarked
package io.penstock.sources.judge;

import org.jspecify.annotations.NullMarked;
