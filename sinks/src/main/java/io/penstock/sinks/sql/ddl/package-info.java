/** Creates, renames, alters and drops a target's tables as its scope changes. */
@NullMarked
package io.penstock.sinks.sql.ddl;

import org.jspecify.annotations.NullMarked;
