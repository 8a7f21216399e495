/** Works out masked values. Targets and backups hold them, so none may ever change. It knows nothing of Flink. */
@NullMarked
package io.penstock.functions.mask;

import org.jspecify.annotations.NullMarked;
