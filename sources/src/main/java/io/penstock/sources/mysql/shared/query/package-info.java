/** Reads a table's rows by query, from one server or from every shard. */
@NullMarked
package io.penstock.sources.mysql.shared.query;

import org.jspecify.annotations.NullMarked;
