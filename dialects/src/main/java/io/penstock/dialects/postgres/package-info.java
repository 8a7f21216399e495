/** What the Postgres source and the Postgres target share: connecting, quoting, the catalog and types. */
@NullMarked
package io.penstock.dialects.postgres;

import org.jspecify.annotations.NullMarked;
