/** Reads the structure of a MySQL or MariaDB database beyond its tables' columns and keys. */
@NullMarked
package io.penstock.dialects.mysql.structure;

import org.jspecify.annotations.NullMarked;
