/** What a source is asked to read, and how its tables are planned anew while it runs. */
@NullMarked
package io.penstock.sources.plan;

import org.jspecify.annotations.NullMarked;
