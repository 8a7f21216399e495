/** What a source's tables have beside their columns and keys. None of it is stored in state or backups. */
@NullMarked
package io.penstock.model.structure;

import org.jspecify.annotations.NullMarked;
