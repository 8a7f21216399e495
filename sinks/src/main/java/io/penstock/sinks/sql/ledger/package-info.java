/** The record, on a target, of what Penstock has built there. */
@NullMarked
package io.penstock.sinks.sql.ledger;

import org.jspecify.annotations.NullMarked;
