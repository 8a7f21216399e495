/** Restore drills: a savepoint is restored into a scratch database, which is then compared with the backup and the source. */
@NullMarked
package io.penstock.cli.drill;

import org.jspecify.annotations.NullMarked;
