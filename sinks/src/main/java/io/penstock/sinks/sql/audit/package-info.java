/** What verify, repair, cutover and restore read and leave on a SQL target. */
@NullMarked
package io.penstock.sinks.sql.audit;

import org.jspecify.annotations.NullMarked;
