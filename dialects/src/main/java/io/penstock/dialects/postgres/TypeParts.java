package io.penstock.dialects.postgres;

import io.penstock.model.table.TableName;
import io.penstock.model.table.TypeDefinition;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Takes apart the definitions that {@link PostgresTypes} words. Backups and checkpoints hold only that text. */
public final class TypeParts {
    private static final Pattern LABEL = Pattern.compile("E?'(?:[^']|'')*+'");
    // A field's type can have a comma in its modifier, or in a quoted name.
    private static final Pattern FIELD =
            Pattern.compile("(\"(?:[^\"]|\"\")*+\"|\\w+) ((?:\"[^\"]*+\"|\\([^)]*+\\)|[^,])++)");

    /** Both parts are SQL. The type includes the collation. */
    public record Field(String name, String type) {
        public String sql() {
            return name + " " + type;
        }
    }

    private TypeParts() {}

    public static boolean isEnum(TypeDefinition type) {
        return labels(type).isPresent();
    }

    /** Returns an enum's labels as SQL literals, or empty for any other type. */
    public static Optional<List<String>> labels(TypeDefinition type) {
        return listAfter("AS ENUM", type)
                .map(list ->
                        LABEL.matcher(list).results().map(MatchResult::group).toList());
    }

    /** Returns empty unless it is a composite type, or a table's row type. */
    public static Optional<List<Field>> fields(TypeDefinition type) {
        return listAfter("AS", type)
                .map(list -> FIELD.matcher(list)
                        .results()
                        .map(field -> new Field(field.group(1), field.group(2)))
                        .toList());
    }

    /** Returns the names unquoted. */
    public static List<String> fieldNames(TypeDefinition type) {
        return fields(type).orElse(List.of()).stream()
                .map(field -> TableName.parse(field.name()).name())
                .toList();
    }

    private static Optional<String> listAfter(String words, TypeDefinition type) {
        String start = "CREATE TYPE %s %s (".formatted(type.name(), words);
        return Optional.ofNullable(type.createSql())
                .filter(sql -> sql.startsWith(start))
                .map(sql -> sql.substring(start.length(), sql.length() - 1));
    }
}
