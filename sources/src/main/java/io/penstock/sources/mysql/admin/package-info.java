/** Checks and reports on a MySQL or MariaDB source. */
@NullMarked
package io.penstock.sources.mysql.admin;

import org.jspecify.annotations.NullMarked;
