/** Writes, compacts and prunes a chain. */
@NullMarked
package io.penstock.backup.write;

import org.jspecify.annotations.NullMarked;
