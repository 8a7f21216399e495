/** The MySQL and MariaDB source: queries for the copy, the judge and read-backs, and the binlog's meaning for a scope. */
@NullMarked
package io.penstock.sources.mysql;

import org.jspecify.annotations.NullMarked;
