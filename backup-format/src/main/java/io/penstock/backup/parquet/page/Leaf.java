package io.penstock.backup.parquet.page;

import java.util.List;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.Type;

/**
 * A run of values in a file: a plain column, a list's elements, or a map's keys or values.
 *
 * @param valueLevel the definition level of an entry that has a value
 */
public record Leaf(List<String> path, Type type, int valueLevel) {
    public static final int NULL_LEVEL = 0;
    static final int EMPTY_LEVEL = 1;
    public static final int ELEMENT_LEVEL = 2;

    public boolean isRepeated() {
        return valueLevel == ELEMENT_LEVEL;
    }

    int definitionBits() {
        return BytesUtils.getWidthFromMaxInt(valueLevel);
    }
}
