/** Connects to MySQL and MariaDB, and sorts their errors. */
@NullMarked
package io.penstock.dialects.mysql.connect;

import org.jspecify.annotations.NullMarked;
