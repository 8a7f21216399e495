/** The binlog's protocol and formats. It knows nothing of scopes. */
@NullMarked
package io.penstock.sources.mysql.binlog;

import org.jspecify.annotations.NullMarked;
