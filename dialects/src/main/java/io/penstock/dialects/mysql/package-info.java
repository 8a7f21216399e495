/** MySQL and MariaDB: connecting, quoting, the catalog and types. */
@NullMarked
package io.penstock.dialects.mysql;

import org.jspecify.annotations.NullMarked;
