/** Plans tables and their filters, and has the source evaluate those. */
@NullMarked
package io.penstock.sources.mysql.shared.plan;

import org.jspecify.annotations.NullMarked;
