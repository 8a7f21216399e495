/** The Flink SQL connectors and the catalog. */
@NullMarked
package io.penstock.connector.sql;

import org.jspecify.annotations.NullMarked;
