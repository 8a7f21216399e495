/** What a server's catalog says of tables, their foreign keys and its own replication. */
@NullMarked
package io.penstock.sources.mysql.shared.catalog;

import org.jspecify.annotations.NullMarked;
