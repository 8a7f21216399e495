package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TableName;
import io.penstock.sources.mysql.binlog.XaPrepareEvent;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The text of a query event, read only as far as it takes to tell which tables it can change. Names come with their databases. */
public final class LoggedStatement {
    private static final String NAME = "\\S+";
    private static final String INDEX_OR_OPTION = String.join(
            "|",
            "ADD (CONSTRAINT ((?!PRIMARY )%s )?)?(INDEX|KEY|UNIQUE|FULLTEXT|SPATIAL|CHECK|FOREIGN) .*".formatted(NAME),
            "DROP (INDEX|KEY|FOREIGN|CHECK|CONSTRAINT) .*",
            "(RENAME|ALTER) (INDEX|KEY|CHECK|CONSTRAINT) .*",
            "ALTER (COLUMN )?%s (SET|DROP) DEFAULT.*".formatted(NAME),
            "(DISABLE|ENABLE) KEYS|FORCE|(ADD|REBUILD|OPTIMIZE|ANALYZE|COALESCE) PARTITION .*",
            // New lists can leave values out, and their rows with them; new ranges cannot.
            "REORGANIZE PARTITION .* LESS THAN .*",
            "( ?((ALGORITHM|LOCK|COMMENT|AUTO_INCREMENT|ROW_FORMAT|KEY_BLOCK_SIZE|STATS_\\w+)( =)? %s|ENGINE( =)? INNODB))+"
                    .formatted(NAME));
    private static final Pattern HARMLESS_CLAUSE = Pattern.compile(INDEX_OR_OPTION);
    private static final Pattern NEW_CASCADE = Pattern.compile("ON (DELETE|UPDATE) (CASCADE|SET)");
    private static final Pattern IN_PLACE = Pattern.compile("ALGORITHM( =)? (INSTANT|NOCOPY|INPLACE)");
    private static final String[] MODIFIERS = {"IGNORE", "ONLINE", "OR", "REPLACE", "UNIQUE", "FULLTEXT", "SPATIAL"};

    private final Tokens tokens;
    private final String database;

    public LoggedStatement(Tokens all, String database) {
        Tokens code = all.withoutCodeCommentMarks();
        // MariaDB's SET STATEMENT … FOR.
        this.tokens = code.at(0).is("SET") && code.at(1).is("STATEMENT") ? code.from(code.find("FOR") + 1) : code;
        this.database = database;
    }

    public boolean startsWith(String... words) {
        return IntStream.range(0, words.length)
                .allMatch(index -> tokens.at(index).is(words[index]));
    }

    /** Savepoints' names ignore case. */
    public String savepoint() {
        return tokens.at(tokens.size() - 1).text().toLowerCase(Locale.ROOT);
    }

    /** The server writes it as two hexadecimal strings and a number. */
    public String xaId() {
        return XaPrepareEvent.idOf(
                HexFormat.of().parseHex(tokens.at(3).text()),
                HexFormat.of().parseHex(tokens.at(6).text()),
                Long.parseLong(tokens.at(8).text()));
    }

    public Optional<TableName> truncated() {
        return startsWith("TRUNCATE")
                ? Optional.of(tokens.from(1).skipping("TABLE").tableName(database))
                : Optional.empty();
    }

    public boolean isDefinition() {
        return tokens.at(0).is("ALTER", "CREATE", "DROP", "RENAME", "OPTIMIZE", "REPAIR");
    }

    /** Whether DDL that is otherwise harmless can write its table anew. */
    public boolean mayRebuild() {
        return (!startsWith("CREATE") || object().at(0).is("INDEX"))
                && !IN_PLACE.matcher(tokens.shape()).find();
    }

    public boolean dropsTriggerViewOrDatabase() {
        return dropsFirst()
                && tokens.slice(0, tokens.find("(", "AS", "ON")).has("TRIGGER", "VIEW", "DATABASE", "SCHEMA");
    }

    /** Without its database. */
    Optional<String> droppedFunction() {
        // A definer can stand before the word.
        Tokens object = tokens.from(tokens.find("FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "VIEW", "TABLE"));
        return dropsFirst() && object.at(0).is("FUNCTION")
                ? Optional.of(nameOf(object).tableName(database).name())
                : Optional.empty();
    }

    Optional<String> droppedDatabase() {
        Tokens object = object();
        return dropsFirst() && object.at(0).is("DATABASE", "SCHEMA")
                ? Optional.of(nameOf(object).at(0).text())
                : Optional.empty();
    }

    /** The tables that DDL names as its objects. */
    public List<TableName> defined() {
        Tokens object = object();
        if (object.at(0).is("INDEX")) {
            return List.of(object.from(object.find("ON") + 1).tableName(database));
        } else if (!object.at(0).is("TABLE", "TABLES")) {
            return List.of();
        }
        Tokens names = nameOf(object);
        List<TableName> tables = new ArrayList<>(List.of(names.tableName(database)));
        for (int index = 0; index < names.size() && !startsWith("CREATE"); index++) {
            // The rest of a list, or the other table of a rename or an exchange of partitions.
            boolean another = startsWith("ALTER")
                    ? names.at(index).is("TABLE")
                            || (names.at(index).is("RENAME")
                                    && !names.at(index + 1).is("COLUMN", "INDEX", "KEY"))
                    : names.at(index).is(",", "TO");
            if (another) {
                tables.add(names.from(index + 1).skipping("TO", "AS", "=").tableName(database));
            }
        }
        return tables;
    }

    /** Whether DDL leaves the rows and the columns of what it {@link #defined} as they are, but for {@link #addedColumns}, and the key unique. */
    public boolean isHarmless(String keyIndex) {
        boolean dropsKey = tokens.has("DROP")
                && tokens.all().stream()
                        .anyMatch(token -> token.isName() && token.text().equalsIgnoreCase(keyIndex));
        Tokens object = object();
        if (dropsKey) {
            return false;
        } else if (object.at(0).is("INDEX") || tokens.at(0).is("OPTIMIZE", "REPAIR")) {
            return true;
        } else if (startsWith("CREATE")) {
            return object.at(1).is("IF");
        }
        // With IGNORE, MariaDB deletes the rows that a new unique index would refuse.
        return startsWith("ALTER")
                && tokens.find("IGNORE") > tokens.find("TABLE")
                && !fillsAddedColumn()
                && !NEW_CASCADE.matcher(tokens.shape()).find()
                && clauses().stream()
                        .allMatch(clause -> AddedColumn.in(clause).isPresent()
                                || HARMLESS_CLAUSE.matcher(clause.shape()).matches());
    }

    /** Of harmless DDL. */
    List<AddedColumn> addedColumns() {
        return !startsWith("ALTER")
                ? List.of()
                : clauses().stream()
                        .flatMap(clause -> AddedColumn.in(clause).stream())
                        .flatMap(List::stream)
                        .toList();
    }

    List<Tokens> clauses() {
        Tokens names = nameOf(object());
        return names.from(names.tableNameSize()).split(",");
    }

    /** MariaDB gives the rows a default that another clause sets for a new column. */
    private boolean fillsAddedColumn() {
        return clauses().stream()
                .filter(clause -> clause.at(0).is("ALTER") && clause.has("DEFAULT"))
                .map(clause -> clause.from(1).skipping("COLUMN").at(0).text())
                .anyMatch(name ->
                        addedColumns().stream().anyMatch(added -> added.name().equalsIgnoreCase(name)));
    }

    /** Present if it changes rows, which the binlog then does not hold. */
    public Optional<DataChange> dataChange() {
        boolean fillsNewTable = startsWith("CREATE")
                && object().skipping("TEMPORARY").at(0).is("TABLE")
                && (tokens.has("SELECT") || (tokens.has("VALUES") && !tokens.has("PARTITION")));
        return fillsNewTable
                        || tokens.at(0)
                                .is("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH", "SELECT", "DO", "CALL")
                ? Optional.of(new DataChange(tokens, database))
                : Optional.empty();
    }

    public boolean dropsFirst() {
        return startsWith("DROP") || startsWith("CREATE", "OR", "REPLACE");
    }

    /** What follows the verb and its modifiers. A temporary table starts with TEMPORARY, and so is no table here. */
    Tokens object() {
        return tokens.from(1).skipping(MODIFIERS);
    }

    private static Tokens nameOf(Tokens object) {
        return object.from(1).skipping("IF", "NOT", "EXISTS");
    }
}
