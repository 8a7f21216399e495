/** Places in one server's binlog, where it ends, and how long it is kept. */
@NullMarked
package io.penstock.sources.mysql.shared.position;

import org.jspecify.annotations.NullMarked;
