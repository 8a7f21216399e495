/** What sources and sinks share, whatever the database. */
@NullMarked
package io.penstock.dialects;

import org.jspecify.annotations.NullMarked;
