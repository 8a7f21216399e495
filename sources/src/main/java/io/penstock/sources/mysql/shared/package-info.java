/** What holds for any server that speaks MySQL's SQL, and so for each shard of Vitess too. */
@NullMarked
package io.penstock.sources.mysql.shared;

import org.jspecify.annotations.NullMarked;
