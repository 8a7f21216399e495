/** Notices when someone else has emptied or replaced a target's table. */
@NullMarked
package io.penstock.sinks.sql.stamp;

import org.jspecify.annotations.NullMarked;
