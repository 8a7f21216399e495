package io.penstock.dialects.mysql.structure;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.CatalogPass;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.CodeText;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.SqlSplitter;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.structure.Need;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.structure.ReferenceRules;
import io.penstock.model.structure.ReferenceRules.Action;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a table's indexes, defaults and constraints from its CREATE statement, which alone shows them to any reader. */
public final class MysqlFeatures {
    private static final int UTF8_BYTES = 4;
    private static final int FIXED_BYTES = 40;

    private final Session session;
    private final TableName table;
    private final List<Column> columns;
    private final String database;
    private final TableParts parts;
    private final List<Feature> features = new ArrayList<>();

    private MysqlFeatures(CatalogPass catalog, TableName table, String database) throws SQLException {
        this.session = catalog.session();
        this.table = table;
        this.columns = catalog.attributes(table).stream()
                .map(MysqlCatalog.Attribute::column)
                .toList();
        this.database = database;
        boolean divides = columns.stream()
                .map(Column::generation)
                .anyMatch(generation -> generation != null && generation.sql().contains(" / "));
        this.parts = new TableParts(
                columns,
                MysqlConnector.isMariaDb(session),
                divides && session.holds("SELECT @@global.div_precision_increment <> 4"));
    }

    /** Reads a source's features, by table. A table that is gone has none. */
    public static Map<Long, List<Feature>> read(Session session, List<TablePlan> tables, Sight sight)
            throws SQLException {
        Map<Long, List<Feature>> byTable = ofTables(session, tables, TablePlan::name);
        new CodeReader(session, tables, byTable, sight).read();
        return byTable;
    }

    /** Returns what the tables' CREATE statements show, on a source or a target that has the tables under these names. */
    public static Map<Long, List<Feature>> ofTables(
            Session session, List<TablePlan> tables, Function<TablePlan, TableName> naming) throws SQLException {
        String database = MysqlCatalog.database(session);
        Map<Long, List<Feature>> byTable = new HashMap<>();
        CatalogPass catalog =
                new CatalogPass(session, tables.stream().map(naming).toList());
        for (TablePlan table : tables) {
            MysqlFeatures reader = new MysqlFeatures(catalog, naming.apply(table), database);
            try {
                if (!reader.columns.isEmpty()) {
                    reader.parse(MysqlCatalog.createStatement(session, reader.table));
                    byTable.put(table.id(), reader.features);
                }
            } catch (SQLException e) {
                // The table may have gone since its columns were read.
                if (!MysqlErrors.is(e, MysqlErrors.UNKNOWN_TABLE)) {
                    throw e;
                }
            }
        }
        return byTable;
    }

    private void parse(String create) throws SQLException {
        features.add(new Feature.Columns(columns.stream().map(Column::name).toList()));
        columns.stream()
                .filter(column -> !column.nullable())
                .forEach(column -> features.add(new Feature.NotNull(column.name())));
        // The server prints a definition to a line. The last one runs on into the table's options.
        String definitions = create.substring(create.indexOf("(\n") + 2).replaceFirst("(?s)\n\\) ENGINE=.*", "");
        for (String line : SqlSplitter.split(definitions, ",\n")) {
            List<String> words = SqlSplitter.split(line.strip(), " ");
            Tokens tokens = Tokens.of(line).withoutCodeCommentMarks();
            if (tokens.at(0).kind() == Token.Kind.QUOTED_NAME) {
                column(tokens.at(0).text(), words);
            } else if (tokens.at(0).is("CONSTRAINT") && tokens.at(2).is("CHECK")) {
                features.add(new Feature.Check(tokens.at(1).text(), named(tokens.from(2)), join(words, 2), List.of()));
            } else if (tokens.at(0).is("CONSTRAINT") && tokens.at(2).is("FOREIGN")) {
                foreignKey(tokens, words);
            } else if (tokens.slice(0, 2).has("KEY")) {
                index(tokens, words);
            } else {
                features.add(new Feature.Other(line.strip(), "Penstock cannot create it"));
            }
        }
        features.addAll(parts.ofTable(create));
    }

    private void column(String name, List<String> words) throws SQLException {
        Column column = columns.stream()
                .filter(planned -> planned.name().equals(name))
                .findFirst()
                .orElse(null);
        if (column == null) {
            // DDL has just added the column, and has the table read again.
            return;
        }
        features.addAll(parts.ofColumn(column, words));
        List<String> clauses = new ArrayList<>();
        PortableDefault portable = MysqlDefaults.implied(column);
        for (int at = 2; at < words.size(); at++) {
            String next = at + 1 < words.size() ? words.get(at + 1) : "";
            switch (words.get(at)) {
                case "DEFAULT" -> {
                    String value =
                            MysqlDefaults.exact(session, table, column, next).orElse(null);
                    if (value == null) {
                        features.add(new Feature.Other("the default for " + name, MysqlDefaults.GARBLED));
                    } else if (!value.equals("NULL")) {
                        clauses.add("DEFAULT " + bracketedIfCall(value));
                        portable = MysqlDefaults.portable(column, value);
                    }
                }
                case "UPDATE" -> {
                    clauses.add("ON UPDATE " + next);
                    portable = portable.renewedByUpdates();
                }
                case "AUTO_INCREMENT" -> {
                    clauses.add("AUTO_INCREMENT");
                    portable = PortableDefault.of(PortableDefault.Kind.COUNTER);
                }
                case "CHECK" ->
                    features.add(new Feature.Check(name, named(Tokens.of(next)), "CHECK " + next, List.of()));
                case "SRID" ->
                    features.add(new Feature.Other("the SRID of the column " + name, "Penstock cannot create it"));
                default -> {}
            }
        }
        String sql = String.join(" ", clauses);
        CodeText text = new CodeText(sql, "");
        List<CodeText.Mention> sequences = text.sequences();
        if (!sequences.isEmpty()) {
            List<Need> needs = sequences.stream()
                    .map(mention -> mention.name().relativeTo(database))
                    .map(sequence -> new Need("sequence", sequence.toString(), sequence.schema(), null, null))
                    .toList();
            String relative = text.rewritten(mention ->
                    sequences.contains(mention) ? MysqlSql.quote(mention.name().relativeTo(database)) : null);
            features.add(new Feature.Default(
                    name, true, List.of(name), relative, needs, PortableDefault.of(PortableDefault.Kind.EXPRESSION)));
        } else if (!clauses.isEmpty() || portable.kind() != PortableDefault.Kind.NONE) {
            List<String> read = Stream.concat(Stream.of(name), named(Tokens.of(sql)).stream())
                    .toList();
            boolean counter = portable.kind() == PortableDefault.Kind.COUNTER;
            features.add(new Feature.Default(name, counter, read, sql, List.of(), portable));
        }
    }

    /** MariaDB prints a call bare, which MySQL takes only for the current time. */
    private static String bracketedIfCall(String value) {
        Tokens tokens = Tokens.of(value);
        return tokens.at(1).is("(") && !tokens.at(0).is("CURRENT_TIMESTAMP") ? "(" + value + ")" : value;
    }

    private void index(Tokens tokens, List<String> words) {
        boolean primary = tokens.at(0).is("PRIMARY");
        boolean unique = primary || tokens.at(0).is("UNIQUE");
        boolean ordinary = unique || tokens.at(0).is("KEY");
        String name = primary
                ? "source_primary_key"
                : tokens.at(tokens.find("KEY") + 1).text();
        List<Tokens> keyParts = tokens.bracketed().split(",");
        boolean plain =
                ordinary && keyParts.stream().allMatch(part -> part.at(0).kind() == Token.Kind.QUOTED_NAME);
        features.add(new Index(
                name,
                unique,
                primary
                        ? Index.Form.PRIMARY
                        : !ordinary || tokens.has("HASH", "ARRAY") ? Index.Form.OFFLINE : Index.Form.BARE,
                named(tokens.bracketed()),
                plain ? keyParts.stream().map(this::part).toList() : List.of(),
                (ordinary ? "" : words.get(0) + " ") + "KEY " + join(words, words.indexOf("KEY") + (primary ? 1 : 2)),
                List.of(),
                null));
    }

    private Index.Part part(Tokens part) {
        String name = part.at(0).text();
        long maxBytes = columns.stream()
                .filter(column -> column.name().equals(name))
                .mapToLong(column -> maxBytes(MysqlType.of(column)))
                .findFirst()
                .orElse(0);
        return new Index.Part(name, part.has("DESC"), maxBytes);
    }

    private static long maxBytes(MysqlType type) {
        long length = Math.max(type.blobBytes(), type.size());
        return switch (type.family()) {
            case TEXT -> length * UTF8_BYTES;
            case BYTES -> length;
            case ENUM ->
                UTF8_BYTES
                        * type.labels().stream().mapToLong(String::length).max().orElse(0);
            case SET ->
                UTF8_BYTES
                        * type.labels().stream()
                                .mapToLong(label -> label.length() + 1)
                                .sum();
            case GEOMETRY, JSON -> Integer.MAX_VALUE;
            default -> FIXED_BYTES;
        };
    }

    /** The key's SQL is what follows the parent's name. */
    private void foreignKey(Tokens tokens, List<String> words) {
        Tokens reference = tokens.from(tokens.find("REFERENCES") + 1);
        features.add(new Feature.ForeignKey(
                tokens.at(1).text(),
                names(tokens.bracketed()),
                reference.tableName(table.schema()).relativeTo(database),
                names(reference.bracketed()),
                join(words, words.indexOf("REFERENCES") + 2),
                new ReferenceRules(action(reference, "DELETE"), action(reference, "UPDATE"), false, false)));
    }

    /** InnoDB takes SET DEFAULT for RESTRICT. */
    private static Action action(Tokens reference, String event) {
        Tokens action = reference.from(reference.find(event) + 1);
        if (action.at(0).is("SET")) {
            return action.at(1).is("NULL") ? Action.SET_NULL : Action.RESTRICT;
        }
        return action.at(0).is("CASCADE")
                ? Action.CASCADE
                : action.at(0).is("RESTRICT") ? Action.RESTRICT : Action.NO_ACTION;
    }

    private List<String> named(Tokens tokens) {
        List<String> names = names(tokens);
        return columns.stream()
                .map(Column::name)
                .filter(column -> names.stream().anyMatch(column::equalsIgnoreCase))
                .toList();
    }

    private static List<String> names(Tokens tokens) {
        return tokens.all().stream()
                .filter(token -> token.kind() == Token.Kind.QUOTED_NAME)
                .map(Token::text)
                .toList();
    }

    private static String join(List<String> words, int from) {
        return String.join(" ", words.subList(from, words.size()));
    }
}
