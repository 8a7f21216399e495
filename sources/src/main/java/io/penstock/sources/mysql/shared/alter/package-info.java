/** Reads the column clauses of ALTER TABLE, and proves from their text that they change no value. */
@NullMarked
package io.penstock.sources.mysql.shared.alter;

import org.jspecify.annotations.NullMarked;
