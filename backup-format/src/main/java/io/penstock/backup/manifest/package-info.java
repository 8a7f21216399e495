/** What a manifest says, and its stored form. The records' components are the names in the JSON, so none may be renamed. */
@NullMarked
package io.penstock.backup.manifest;

import org.jspecify.annotations.NullMarked;
