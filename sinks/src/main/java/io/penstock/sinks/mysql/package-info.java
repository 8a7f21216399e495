/** The MySQL and MariaDB target. */
@NullMarked
package io.penstock.sinks.mysql;

import org.jspecify.annotations.NullMarked;
