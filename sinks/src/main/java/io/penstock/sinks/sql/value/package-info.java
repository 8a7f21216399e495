/** Which of a source's values a target's column can hold, and how it spells them. */
@NullMarked
package io.penstock.sinks.sql.value;

import org.jspecify.annotations.NullMarked;
