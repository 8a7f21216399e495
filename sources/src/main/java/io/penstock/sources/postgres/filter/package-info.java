/** What a Postgres filter depends on, and its evaluation at the source. */
@NullMarked
package io.penstock.sources.postgres.filter;

import org.jspecify.annotations.NullMarked;
