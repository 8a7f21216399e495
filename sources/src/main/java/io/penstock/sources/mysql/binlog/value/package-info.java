/** The forms in which the binlog stores values. */
@NullMarked
package io.penstock.sources.mysql.binlog.value;

import org.jspecify.annotations.NullMarked;
