package io.penstock.dialects.mysql.structure;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.structure.StoredCode.Kind;
import io.penstock.dialects.mysql.structure.StoredCode.Reference;
import io.penstock.dialects.mysql.syntax.CodeText;
import io.penstock.dialects.mysql.syntax.CodeText.Mention;
import io.penstock.dialects.mysql.syntax.CodeText.Role;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The objects of the databases that have the pipeline's tables, as far as the account sees them. It tells which of them a text names. */
final class Inventory {

    private static final List<String> QUERIES = List.of(
            "SELECT table_type, table_schema, table_name FROM information_schema.tables WHERE table_schema IN (%s)",
            "SELECT routine_type, routine_schema, routine_name FROM information_schema.routines WHERE routine_schema IN (%s)",
            "SELECT 'EVENT', event_schema, event_name FROM information_schema.events WHERE event_schema IN (%s)");
    private static final String TRIGGERS = """
            SELECT trigger_schema, trigger_name, event_object_table, action_timing, event_manipulation
            FROM information_schema.triggers WHERE trigger_schema IN (%s) ORDER BY action_order, trigger_name
            """;

    /** @param type as the catalog calls it */
    record Entry(String type, TableName name) {}

    /** @param moment as in "BEFORE INSERT" */
    record Trigger(TableName name, long table, String moment) {}

    /**
     * What a text names.
     *
     * @param code the ids of the sequences, routines and views
     * @param outside a routine of another database, if it calls any
     */
    record Uses(
            List<Reference> references,
            List<Feature.Read> reads,
            List<String> code,
            @Nullable TableName outside) {}

    private final Session session;
    private final String database;
    private final boolean foldsNames;
    private final List<String> databases;
    private final List<Entry> entries = new ArrayList<>();
    private final Map<TableName, Entry> relations = new HashMap<>();
    private final Map<String, Entry> routines = new HashMap<>();
    private final Map<TableName, Long> ids = new HashMap<>();
    private final Map<Long, List<Feature>> features;

    Inventory(Session session, List<TablePlan> tables, Map<Long, List<Feature>> features) throws SQLException {
        this.session = session;
        this.features = features;
        this.database = MysqlCatalog.database(session);
        this.foldsNames = MysqlCatalog.foldsNames(session);
        this.databases = tables.stream()
                .map(table -> table.name().schema())
                .distinct()
                .sorted()
                .toList();
        tables.forEach(table -> ids.put(table.name(), table.id()));
        for (String query : QUERIES) {
            entries.addAll(ask(query, row -> new Entry(row.getString(1), nameOf(row.getString(2), row.getString(3)))));
        }
        entries.sort(Comparator.comparing(entry -> entry.type() + entry.name()));
        for (Entry entry : entries) {
            if (entry.type().matches("FUNCTION|PROCEDURE")) {
                routines.put(routineKey(entry.type(), entry.name()), entry);
            } else if (!entry.type().matches("EVENT|PACKAGE.*")) {
                relations.put(folded(entry.name()), entry);
            }
        }
    }

    /** The URL's database has the empty name. */
    List<String> databases() {
        return databases;
    }

    List<Entry> entries() {
        return entries;
    }

    List<Feature> collations() throws SQLException {
        return ask(
                "SELECT schema_name, default_collation_name FROM information_schema.schemata WHERE schema_name IN (%s) ORDER BY schema_name",
                row -> new DatabaseCollation(nameOf(row.getString(1), "").schema(), row.getString(2)));
    }

    /** Returns the triggers of the pipeline's tables, in the order in which they fire. */
    List<Trigger> triggers() throws SQLException {
        return ask(TRIGGERS, row -> {
                    Long table = ids.get(nameOf(row.getString(1), row.getString(3)));
                    return table == null
                            ? List.<Trigger>of()
                            : List.of(new Trigger(
                                    nameOf(row.getString(1), row.getString(2)),
                                    table,
                                    row.getString(4) + " " + row.getString(5)));
                })
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    /** The schemas are those of the tables and of the routines that the text names without one. */
    Uses usesOf(CodeText text, String ofTables, String ofRoutines) {
        List<Reference> references = new ArrayList<>();
        Set<TableName> tables = new LinkedHashSet<>();
        Set<String> code = new LinkedHashSet<>();
        TableName outside = null;
        for (Mention mention : text.mentions()) {
            Entry entry =
                    mention.role() == Role.CALL ? routine(text, mention, ofRoutines) : relation(mention, ofTables);
            if (entry != null) {
                boolean isTable = !entry.type().matches("SEQUENCE|FUNCTION|PROCEDURE|VIEW");
                references.add(new Reference(mention.first(), entry.name(), isTable));
                if (isTable) {
                    tables.add(entry.name());
                } else {
                    code.add(Kind.valueOf(entry.type()).idOf(entry.name()));
                }
            } else if (mention.role() != Role.OTHER && !mention.name().isInDefaultSchema()) {
                TableName name = resolve(mention.name(), "");
                if (isOurs(name)) {
                    // This is a temporary table, or something that the account cannot see.
                    references.add(new Reference(mention.first(), name, false));
                } else if (mention.role() == Role.CALL
                        && !MysqlCatalog.SYSTEM_DATABASES.contains(lower(name.schema()))) {
                    outside = name;
                }
            }
        }
        return new Uses(
                references,
                tables.stream()
                        .map(table -> new Feature.Read(table, columnsNamed(ids.get(table), text.tokens())))
                        .toList(),
                List.copyOf(code),
                outside);
    }

    /** Returns too many rather than too few: a name that is one of the table's columns may be meant as another's. */
    List<String> columnsNamed(@Nullable Long table, Tokens text) {
        Set<String> names = text.all().stream()
                .filter(Token::isName)
                .map(token -> lower(token.text()))
                .collect(Collectors.toSet());
        return (table == null ? List.<Feature>of() : features.getOrDefault(table, List.of()))
                .stream()
                        .filter(feature -> feature instanceof Feature.Columns)
                        .flatMap(feature -> feature.columns().stream())
                        .filter(column -> names.contains(lower(column)))
                        .toList();
    }

    /** No name in a string can be changed, so on the source's server such code would go on using the source. */
    boolean buildsStatementsForSource(CodeText code) {
        return code.tokens().has("PREPARE", "IMMEDIATE")
                && code.tokens().all().stream()
                        .filter(token -> token.kind() == Token.Kind.STRING)
                        .map(token -> token.text().replace("`", ""))
                        .anyMatch(text -> databases.stream().anyMatch(schema -> text.contains(spelled(schema) + ".")));
    }

    private @Nullable Entry relation(Mention mention, String home) {
        TableName name = resolve(mention.name(), home);
        Entry known = relations.get(folded(name));
        boolean elsewhere = mention.role() == Role.TABLE
                && !isOurs(name)
                && !MysqlCatalog.SYSTEM_DATABASES.contains(lower(name.schema()));
        return known == null && elsewhere ? new Entry("BASE TABLE", name) : known;
    }

    private boolean isOurs(TableName name) {
        return databases.stream()
                .anyMatch(schema -> folded(new TableName(schema, name.name())).equals(folded(name)));
    }

    private @Nullable Entry routine(CodeText text, Mention mention, String home) {
        boolean called = text.tokens().at(mention.first() - 1).is("CALL");
        return routines.get(routineKey(called ? "PROCEDURE" : "FUNCTION", resolve(mention.name(), home)));
    }

    private TableName resolve(TableName written, String home) {
        return written.isInDefaultSchema()
                ? new TableName(home, written.name())
                : nameOf(written.schema(), written.name());
    }

    private TableName nameOf(String schema, String name) {
        return new TableName(
                (foldsNames ? schema.equalsIgnoreCase(database) : schema.equals(database)) ? "" : schema, name);
    }

    private String spelled(String schema) {
        return schema.isEmpty() ? database : schema;
    }

    private TableName folded(TableName name) {
        return foldsNames ? new TableName(lower(name.schema()), lower(name.name())) : name;
    }

    private String routineKey(String type, TableName name) {
        return type + " " + folded(new TableName(name.schema(), lower(name.name())));
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    private <T> List<T> ask(String query, Session.RowMapper<T> mapper) throws SQLException {
        String list = databases.stream()
                .map(schema -> schema.isEmpty() ? "database()" : MysqlSql.string(schema))
                .collect(joining(", "));
        return databases.isEmpty() ? List.of() : session.queryAsIs(query.formatted(list), mapper);
    }
}
