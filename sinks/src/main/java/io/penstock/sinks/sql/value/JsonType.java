package io.penstock.sinks.sql.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.penstock.model.table.Column;
import io.penstock.sinks.engine.Unfit;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A JSON document.
 *
 * @param keepsText false if it keeps only the value, and so one of two members that have the same name
 * @param limits null if it holds every document of the source's
 */
public record JsonType(boolean keepsText, @Nullable ValueCheck limits) implements TargetType {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        Conversion limited = Conversion.NONE.checking(limits);
        return switch (source.portable().family()) {
            case JSON -> Optional.of(limited);
            case TEXT ->
                Optional.of(limited.requiring(this::isDocument, Unfit.INVALID_VALUE))
                        .filter(any -> !isKey);
            default -> Optional.empty();
        };
    }

    private boolean isDocument(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            parser.configure(JsonParser.Feature.STRICT_DUPLICATE_DETECTION, !keepsText);
            if (parser.nextToken() == null) {
                return false;
            }
            parser.skipChildren();
            return parser.nextToken() == null;
        } catch (IOException e) {
            return false;
        }
    }
}
