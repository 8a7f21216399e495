package io.penstock.job.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.parquet.Operation;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's changes are wanted.
 *
 * @param table as {@code --tables} takes it
 * @param operations empty for all
 * @param key as the user typed it; null for every row
 */
public record ChangeQuery(
        String table, Set<Operation> operations, @Nullable String key, long sinceMillis, long untilMillis) {
    boolean covers(StoredCommit commit) {
        return commit.millis() >= sinceMillis && commit.millis() <= untilMillis;
    }

    /** Whoever looks for a delete wants to hear of a TRUNCATE too. */
    boolean wants(Operation operation) {
        return operations.isEmpty()
                || operations.contains(operation)
                || (operation == Operation.TRUNCATE && operations.contains(Operation.DELETE));
    }

    /** The key's values stand in its columns' order, with commas between them. Each may follow its column's name and an equals sign. The JSON that a listing prints will do too. */
    Optional<RowKey> keyIn(TablePlan plan) {
        if (key == null) {
            return Optional.empty();
        }
        List<String> names =
                plan.output().keyColumns().stream().map(Column::name).toList();
        String[] parts = valuesInJson(key, names).orElseGet(() -> key.split(", ?", names.size()));
        if (parts.length != names.size()) {
            throw new PenstockException(
                    ErrorCode.BAD_COMMAND,
                    "Cannot use --key: the key of %s is (%s). Give a value for each column, with commas between them."
                            .formatted(plan.name(), String.join(", ", names)));
        }
        return Optional.of(RowKey.of(
                plan.id(),
                new Row(IntStream.range(0, parts.length)
                        .mapToObj(place -> Row.cellOf(
                                parts[place].replaceFirst("^" + Pattern.quote(names.get(place)) + " ?= ?", "")))
                        .toArray(byte[][]::new))));
    }

    /** Returns empty unless the text is an object of just these columns. */
    private static Optional<String[]> valuesInJson(String text, List<String> names) {
        try {
            JsonNode object = Json.read(text.getBytes(UTF_8), JsonNode.class);
            return object.size() == names.size() && names.stream().allMatch(object::hasNonNull)
                    ? Optional.of(names.stream()
                            .map(name -> name + "=" + object.get(name).asText())
                            .toArray(String[]::new))
                    : Optional.empty();
        } catch (IOException notJson) {
            return Optional.empty();
        }
    }
}
