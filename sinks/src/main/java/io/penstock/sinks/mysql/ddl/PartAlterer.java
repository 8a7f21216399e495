package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.structure.TableTail;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.codec.Digest;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes one table's options, partitions and generated columns. It goes by the table as it is, so each change is harmless to repeat. */
record PartAlterer(Session session, TableName table) {
    /** Returns the name of a step that sets these options. */
    static String namesOf(String options) {
        return String.join(",", TableTail.of("() " + options).options().keySet());
    }

    void setOptions(String sql) throws SQLException {
        if (!tail().options()
                .values()
                .containsAll(TableTail.of("() " + sql).options().values())) {
            alter(sql);
        }
    }

    /** Returns empty if there is nothing to take back. Every table has some collation. */
    Optional<String> resetOptions(String names) throws SQLException {
        if (MysqlCatalog.find(session, table).isEmpty()) {
            return Optional.empty();
        }
        TableTail tail = tail();
        return Optional.of(Stream.of(names.split(","))
                        .filter(tail.options()::containsKey)
                        .flatMap(name ->
                                Stream.ofNullable(name.equals("COMMENT") ? "COMMENT=''" : TableTail.RESETS.get(name)))
                        .collect(joining(" ")))
                .filter(clauses -> !clauses.isEmpty())
                .map(this::statement);
    }

    /** Returns empty for a plain table, and for one that is missing. */
    Optional<Partitions> partitions() throws SQLException {
        return MysqlCatalog.find(session, table).isEmpty()
                ? Optional.empty()
                : Optional.of(tail().partitioning())
                        .filter(sql -> !sql.isEmpty())
                        .map(Partitions::of);
    }

    void makeRoom(Partitions wanted) throws SQLException {
        Partitions held = partitions().filter(Partitions::canRefuse).orElse(null);
        if (held != null) {
            requireScheme(held, wanted);
            alter(held.roomFor(wanted).orElse(""));
        }
    }

    void partition(Partitions wanted) throws SQLException {
        Partitions held = partitions().orElse(null);
        if (held != null) {
            requireScheme(held, wanted);
        }
        alter(held == null ? wanted.sql() : held.changeTo(wanted).orElse(""));
    }

    private static void requireScheme(Partitions held, Partitions wanted) throws SQLException {
        if (!held.scheme().equals(wanted.scheme())) {
            throw new SQLException("The table is partitioned in another way", "42000");
        }
    }

    /** Returns what {@link #generate} takes for a column whose expression is printed so, and has that text in the source's catalog. */
    static String generationSql(String printed, Column source) {
        return printed + " -- " + digestOf(source);
    }

    /** The writer refuses an expression that is not the source's to the letter, and servers of two versions can print one differently. */
    void generate(String column, String sql) throws SQLException {
        int mark = sql.lastIndexOf(" -- ");
        MysqlColumnSql held = MysqlColumnSql.require(session, table, column);
        if (!held.generation().equals(sql.substring(0, mark))) {
            alter(regenerate(held, column, sql.substring(0, mark)));
        }
        if (columns().stream()
                .noneMatch(made -> made.name().equalsIgnoreCase(column) && sql.endsWith(digestOf(made)))) {
            session.execute(plainSql(column).orElseThrow());
            throw new SQLException("The server words the expression otherwise than the source does", "42000");
        }
    }

    /** Returns the statements after which the column is a plain one with the same values. Returns empty if it is that, or is gone. */
    Optional<String> plainSql(String column) throws SQLException {
        MysqlColumnSql held = MysqlColumnSql.read(session, table).get(column);
        if (held == null || held.generation().isEmpty()) {
            return Optional.empty();
        }
        String plain = statement(held.withGeneration("").modify());
        return Optional.of(
                held.generation().endsWith("VIRTUAL")
                        ? statement(regenerate(held, column, held.generation().replaceFirst("VIRTUAL$", "STORED")))
                                + "; " + plain
                        : plain);
    }

    String statement(String clauses) {
        return "ALTER TABLE %s %s".formatted(MysqlSql.quote(table), clauses);
    }

    /** MODIFY makes no column virtual, or the reverse. One that is dropped and added by one statement stays in its indexes. */
    private String regenerate(MysqlColumnSql held, String column, String generation) throws SQLException {
        List<String> before = columns().stream()
                .map(Column::name)
                .takeWhile(name -> !name.equalsIgnoreCase(column))
                .toList();
        return "DROP COLUMN %s, ADD COLUMN %s %s"
                .formatted(
                        MysqlSql.quote(column),
                        held.withGeneration(generation).definition(),
                        before.isEmpty() ? "FIRST" : "AFTER " + MysqlSql.quote(before.get(before.size() - 1)));
    }

    private static String digestOf(Column column) {
        Column.Generation generation = column.generation();
        return Digest.hex(List.of(generation == null ? "" : generation.sql()));
    }

    private List<Column> columns() throws SQLException {
        return MysqlCatalog.attributes(session, table).stream()
                .map(MysqlCatalog.Attribute::column)
                .toList();
    }

    private TableTail tail() throws SQLException {
        return TableTail.of(MysqlCatalog.createStatement(session, table));
    }

    private void alter(String clauses) throws SQLException {
        if (!clauses.isEmpty()) {
            session.execute(statement(clauses));
        }
    }
}
