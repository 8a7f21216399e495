package io.penstock.backup.parquet.layout;

import static io.penstock.backup.parquet.page.UnreadableFileException.check;

import io.penstock.backup.parquet.page.Field;
import io.penstock.backup.parquet.page.ParquetTypes;
import io.penstock.model.table.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * The columns of a file, and the metadata that describes them. docs/backup-files.md is the specification.
 *
 * @param prefix starts the name of each column that is ours, and of none that is the table's
 */
public record FileLayout(FileKind kind, String prefix, List<StoredColumn> columns) {
    public static final String KEY_PREFIX = "penstock.parquet.";

    public static final Field NUMBER = Field.required("number", ParquetTypes.plain(Type.INT64));
    public static final Field POSITION = Field.required("position", ParquetTypes.string());
    public static final Field COMMITTED_AT = Field.required("committed_at", ParquetTypes.instantInMillis());
    public static final Field CHANGES = Field.required("changes", ParquetTypes.plain(Type.INT64));
    public static final Field LOG_EVENTS = Field.required("log_events", ParquetTypes.plain(Type.INT64));
    public static final Field LIVE = Field.required("live", ParquetTypes.plain(Type.BOOLEAN));
    public static final Field READ_BACK = Field.required("read_back", ParquetTypes.plain(Type.BOOLEAN));

    private static final String VERSION = "2";
    private static final String FIRST_VERSION = "1";
    private static final String VERSION_KEY = KEY_PREFIX + "version";
    private static final String KIND_KEY = KEY_PREFIX + "kind";
    private static final String PREFIX_KEY = KEY_PREFIX + "prefix";
    private static final String FORMS_KEY = KEY_PREFIX + "forms";
    private static final String USUAL_PREFIX = "_penstock_";

    public static FileLayout of(FileKind kind, List<Column> columns) {
        if (columns.stream().map(Column::name).distinct().count() < columns.size()) {
            throw new IllegalArgumentException("Cannot write a file with two columns of one name");
        }
        String prefix = USUAL_PREFIX;
        while (startsAny(prefix, columns)) {
            prefix = "_" + prefix;
        }
        return new FileLayout(
                kind, prefix, columns.stream().map(StoredColumn::of).toList());
    }

    /** Ignores case, as query engines do. */
    private static boolean startsAny(String prefix, List<Column> columns) {
        return columns.stream().anyMatch(column -> column.name().regionMatches(true, 0, prefix, 0, prefix.length()));
    }

    static FileLayout read(Map<String, String> metadata, List<SchemaElement> schema) {
        check(metadata.containsKey(VERSION_KEY), "not a backup's file");
        boolean firstVersion = FIRST_VERSION.equals(metadata.get(VERSION_KEY));
        check(firstVersion || VERSION.equals(metadata.get(VERSION_KEY)), "unknown format version");
        FileKind kind = EnumSpelling.parse(FileKind.class, metadata.getOrDefault(KIND_KEY, ""));
        String forms = metadata.getOrDefault(FORMS_KEY, "");
        List<StoredColumn> columns = new ArrayList<>();
        // The table's columns follow the schema's root.
        for (String form : forms.isEmpty() ? new String[0] : forms.split(",", -1)) {
            columns.add(StoredColumn.parse(schema.get(1 + columns.size()).getName(), form, firstVersion));
        }
        FileLayout layout = new FileLayout(kind, metadata.getOrDefault(PREFIX_KEY, ""), columns);
        List<SchemaElement> expected = Field.schemaOf(layout.fields()).stream()
                .map(element -> firstVersion ? ParquetTypes.withoutLocalConversion(element) : element)
                .toList();
        check(expected.equals(schema), "schema differs from its description");
        return layout;
    }

    /** Returns the footer's entries, which are final once the last row is written. */
    public Map<String, String> metadata(Map<String, String> labels) {
        Map<String, String> metadata = new LinkedHashMap<>();
        metadata.put(VERSION_KEY, VERSION);
        metadata.put(KIND_KEY, EnumSpelling.of(kind));
        if (kind != FileKind.COMMITS) {
            metadata.put(PREFIX_KEY, prefix);
            metadata.put(FORMS_KEY, columns.stream().map(StoredColumn::form).collect(Collectors.joining(",")));
        }
        metadata.putAll(new TreeMap<>(labels));
        return metadata;
    }

    public Field ordinal() {
        return Field.required(prefix + "ordinal", ParquetTypes.plain(Type.INT64));
    }

    public Field commit() {
        return Field.required(prefix + "commit", ParquetTypes.plain(Type.INT64));
    }

    public Field operation() {
        return Field.required(prefix + "operation", ParquetTypes.string());
    }

    public Field absent() {
        return Field.listOfStrings(prefix + "absent");
    }

    public Field escapes() {
        return Field.mapOfStrings(prefix + "text");
    }

    public List<Field> fields() {
        List<Field> ours = switch (kind) {
            case ROWS -> List.of(escapes());
            case CHANGES -> List.of(ordinal(), commit(), operation(), absent(), escapes());
            case COMMITS -> List.of(NUMBER, POSITION, COMMITTED_AT, CHANGES, LOG_EVENTS, LIVE, READ_BACK);
        };
        return Stream.concat(columns.stream().map(StoredColumn::field), ours.stream())
                .toList();
    }
}
