/** Plans, reads back and watches the tables of any database through its JDBC driver. */
@NullMarked
package io.penstock.flinkcdc.jdbc;

import org.jspecify.annotations.NullMarked;
