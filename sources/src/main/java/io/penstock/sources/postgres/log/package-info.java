/** Reads pgoutput from a logical slot, and watches the catalog beside it. */
@NullMarked
package io.penstock.sources.postgres.log;

import org.jspecify.annotations.NullMarked;
