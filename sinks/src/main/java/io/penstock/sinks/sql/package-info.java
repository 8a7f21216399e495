/** What all SQL targets share: claiming, fencing, the progress row, staging's rules and unfit values. */
@NullMarked
package io.penstock.sinks.sql;

import org.jspecify.annotations.NullMarked;
