/** Where a backup's bytes are kept. */
@NullMarked
package io.penstock.backup.store;

import org.jspecify.annotations.NullMarked;
