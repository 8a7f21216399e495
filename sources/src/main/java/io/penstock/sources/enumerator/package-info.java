/** Hands out the first copy's chunks, and then the log. */
@NullMarked
package io.penstock.sources.enumerator;

import org.jspecify.annotations.NullMarked;
