/** Ed25519 keys that sign a backup and check it. */
@NullMarked
package io.penstock.backup.signing;

import org.jspecify.annotations.NullMarked;
