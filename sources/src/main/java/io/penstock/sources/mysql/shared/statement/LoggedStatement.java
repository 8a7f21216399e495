package io.penstock.sources.mysql.shared.statement;

import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TableName;
import io.penstock.sources.mysql.binlog.XaPrepareEvent;
import io.penstock.sources.mysql.shared.alter.ColumnClauses;
import io.penstock.sources.mysql.shared.alter.SessionSettings;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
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
    private static final Pattern NEW_KEY = Pattern.compile("(?<! UNIQUE) KEY\\b| VERSIONING\\b");
    private static final Pattern IN_PLACE = Pattern.compile("ALGORITHM( =)? (INSTANT|NOCOPY|INPLACE)");
    private static final String[] MODIFIERS = {"IGNORE", "ONLINE", "OR", "REPLACE", "UNIQUE", "FULLTEXT", "SPATIAL"};

    private final Tokens tokens;
    private final String database;
    private final SessionSettings settings;
    private final boolean hasCodeForMariaDb;

    /** Reads a statement that comes without the settings of its session. */
    public LoggedStatement(String text, String database) {
        this(Tokens.of(text), database, SessionSettings.ofBare(text));
    }

    public LoggedStatement(Tokens all, String database, SessionSettings settings) {
        Tokens code = all.withoutCodeCommentMarks();
        // This is MariaDB's SET STATEMENT … FOR.
        boolean hasOwnSettings = code.at(0).is("SET") && code.at(1).is("STATEMENT");
        this.tokens = hasOwnSettings ? code.from(code.find("FOR") + 1) : code;
        this.settings = hasOwnSettings ? SessionSettings.UNKNOWN : settings;
        this.hasCodeForMariaDb = all.all().stream()
                .anyMatch(token ->
                        token.kind() == Token.Kind.CODE_COMMENT && token.text().startsWith("/*M"));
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

    /** The server writes the id as two hexadecimal strings and a number. */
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

    /** Returns whether DDL that is otherwise harmless can write its table anew. */
    public boolean mayRebuild() {
        return !startsWith("RENAME")
                && (!startsWith("CREATE") || object().at(0).is("INDEX"))
                && !IN_PLACE.matcher(tokens.shape()).find();
    }

    public boolean dropsTriggerViewOrDatabase() {
        return dropsFirst()
                && tokens.slice(0, tokens.find("(", "AS", "ON")).has("TRIGGER", "VIEW", "DATABASE", "SCHEMA");
    }

    /** Returns the function's name without its database. */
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

    /** Returns the tables that DDL names as its objects. */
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
            // This finds the rest of a list, or the other table of a rename or an exchange of partitions.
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

    /** Returns each old name of a table with its new one, in the statement's order. */
    List<Map.Entry<TableName, TableName>> moves() {
        List<TableName> tables = isDefinition() && object().at(0).is("TABLE", "TABLES") ? defined() : List.of();
        if (startsWith("RENAME")) {
            return IntStream.range(0, tables.size() / 2)
                    .mapToObj(pair -> Map.entry(tables.get(2 * pair), tables.get(2 * pair + 1)))
                    .toList();
        }
        return startsWith("ALTER") && !tables.isEmpty() && clauses().stream().anyMatch(LoggedStatement::movesTable)
                ? List.of(Map.entry(tables.get(0), tables.get(tables.size() - 1)))
                : List.of();
    }

    /** Returns whether its {@link #moves} are sure to have happened, and it {@link #keepsRows} but for them. */
    boolean keepsRowsButForMoves() {
        return !object().at(1).is("IF") && (startsWith("RENAME") || keepsRowsDespite(LoggedStatement::movesTable));
    }

    private static boolean movesTable(Tokens clause) {
        return clause.at(0).is("RENAME") && !clause.at(1).is("COLUMN", "INDEX", "KEY");
    }

    /** Returns the table or the view that the statement makes. */
    Optional<TableName> created() {
        // A definer can stand before the word.
        Tokens object = tokens.from(
                tokens.find("TABLE", "VIEW", "SEQUENCE", "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "INDEX"));
        return startsWith("CREATE")
                        && !object().at(0).is("TEMPORARY")
                        && object.at(0).is("TABLE", "VIEW", "SEQUENCE")
                ? Optional.of(nameOf(object).tableName(database))
                : Optional.empty();
    }

    /** Returns whether DDL leaves the rows of what it {@link #defined} as they are, but for what its clauses about columns do. */
    public boolean keepsRows() {
        return keepsRowsDespite(clause -> false);
    }

    private boolean keepsRowsDespite(Predicate<Tokens> allowed) {
        Tokens object = object();
        if (object.at(0).is("INDEX") || tokens.at(0).is("OPTIMIZE", "REPAIR")) {
            return true;
        } else if (startsWith("CREATE")) {
            return object.at(1).is("IF");
        }
        // With IGNORE, MariaDB deletes the rows that a new unique index would refuse.
        return startsWith("ALTER")
                && tokens.find("IGNORE") > tokens.find("TABLE")
                && !NEW_CASCADE.matcher(tokens.shape()).find()
                && clauses().stream()
                        .allMatch(clause -> ColumnClauses.isOne(clause)
                                || allowed.test(clause)
                                || HARMLESS_CLAUSE.matcher(clause.shape()).matches());
    }

    public boolean altersColumns() {
        return startsWith("ALTER") && clauses().stream().anyMatch(ColumnClauses::isOne);
    }

    /** Returns whether the columns that a table had are as they were, and are still all of its key. */
    public boolean onlyAddsColumns() {
        return !altersColumns()
                || clauses().stream()
                        .filter(ColumnClauses::isOne)
                        .allMatch(clause -> clause.at(0).is("ADD")
                                && !NEW_KEY.matcher(clause.shape()).find());
    }

    public boolean dropsIndex(String name) {
        return (startsWith("ALTER") ? clauses() : List.of(tokens))
                .stream()
                        .filter(clause -> clause.at(0).is("DROP") || dropsFirst())
                        .filter(clause -> !ColumnClauses.isOne(clause))
                        .flatMap(clause -> clause.all().stream())
                        .anyMatch(token -> token.isName() && token.text().equalsIgnoreCase(name));
    }

    /** A comment for MariaDB alone is read as code here, and MySQL skips it. */
    boolean hasCodeForMariaDb() {
        return hasCodeForMariaDb;
    }

    SessionSettings settings() {
        return settings;
    }

    List<Tokens> clauses() {
        Tokens names = nameOf(object());
        return names.from(names.tableNameSize()).split(",");
    }

    /** The result is present if the statement changes rows, which the binlog then does not hold. */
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

    /** Returns what follows the verb and its modifiers. A temporary table starts with TEMPORARY, and so is no table here. */
    Tokens object() {
        return tokens.from(1).skipping(MODIFIERS);
    }

    private static Tokens nameOf(Tokens object) {
        return object.from(1).skipping("IF", "NOT", "EXISTS");
    }
}
