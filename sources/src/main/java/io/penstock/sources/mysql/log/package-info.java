/** Turns the binlog into committed transactions, and notices the changes that it leaves out. */
@NullMarked
package io.penstock.sources.mysql.log;

import org.jspecify.annotations.NullMarked;
