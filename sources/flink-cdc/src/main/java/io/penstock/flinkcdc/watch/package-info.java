/** Looks at a source, beside its connector, for the changes that the connector leaves out. */
@NullMarked
package io.penstock.flinkcdc.watch;

import org.jspecify.annotations.NullMarked;
