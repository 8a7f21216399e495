/** The commands that look after a backup, add a restore point to it, or restore it. */
@NullMarked
package io.penstock.cli.backup;

import org.jspecify.annotations.NullMarked;
