/** Reads rows from MySQL or MariaDB while its binlog is read. */
@NullMarked
package io.penstock.sources.mysql.copy;

import org.jspecify.annotations.NullMarked;
