/** The publication, and the facts of the catalog by which DDL is noticed. */
@NullMarked
package io.penstock.sources.postgres.catalog;

import org.jspecify.annotations.NullMarked;
