package io.penstock.model.mask;

import io.penstock.model.access.Password;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An entry's {@code mask}.
 *
 * @param columns by their names as they were typed
 * @param key null unless some entry of the scope has a mask. Then every entry has it
 * @param past the text of the scope's definition as it last was, which counts where a start has none of its own. It is empty, or the same in every entry
 */
public record MaskRequest(
        Map<String, Mask> columns, @Nullable Password key, String past) implements Serializable {
    public static final MaskRequest NONE = new MaskRequest(Map.of(), null, "");

    public MaskRequest {
        columns = Collections.unmodifiableMap(new LinkedHashMap<>(columns));
    }

    public boolean isOfMaskedScope() {
        return key != null;
    }

    /** The past can be megabytes long. */
    @Override
    public String toString() {
        return columns.toString();
    }
}
