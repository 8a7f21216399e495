package io.penstock.sinks.mysql.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.sinks.mysql.write.MysqlTable.Written;
import io.penstock.sinks.sql.table.Relation;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes many rows to a statement. LOAD DATA LOCAL would be no faster, is off on a stock server, and turns strict mode's
 * errors into warnings.
 */
public final class MysqlRelation implements Relation {
    private static final int PIECE_CHARS = 512 * 1024;
    // With a longer list the optimiser runs out of memory for ranges, and scans the table.
    private static final int PIECE_ITEMS = 2000;
    // MariaDB puts the database and the table before the column.
    private static final Pattern COLUMN =
            Pattern.compile("(?is).*(?:column '(.+?)'|`\\.`(.+?)`)(?: at row (\\d{1,9})| cannot be null)");

    private static final Pattern DUPLICATE_KEY =
            Pattern.compile("(?s)Duplicate entry '(.*)' for key '(?:[^']*\\.)?PRIMARY'");

    private final Session session;
    private final MysqlTable table;
    private final String relation;
    private final EnumErrorValues errorValues;
    private final LargeValues largeValues;

    /** Takes the text of some items, and those items. */
    @FunctionalInterface
    private interface PieceSender<T> {
        void send(CharSequence text, List<T> items) throws SQLException;
    }

    @FunctionalInterface
    private interface ItemWriter<T> {
        void append(StringBuilder sql, T item) throws SQLException;
    }

    public MysqlRelation(Session session, MysqlTable table, String relation) {
        this.session = session;
        this.table = table;
        this.relation = relation;
        this.largeValues = new LargeValues(session);
        this.errorValues = new EnumErrorValues(session, table);
    }

    @Override
    public void clear() throws SQLException {
        session.execute("DELETE FROM " + relation);
    }

    @Override
    public void delete(List<RowKey> keys) throws SQLException {
        executeForKeys("DELETE FROM %s WHERE ".formatted(relation), "", keys, "");
    }

    /**
     * Runs a statement for each piece of a list of keys. Between the two texts stands a condition that a row has one of them.
     *
     * @param qualifier what precedes the name of each of the key's columns
     */
    void executeForKeys(String before, String qualifier, List<RowKey> keys, String after) throws SQLException {
        String plain =
                table.key().stream().map(column -> qualifier + column.name()).collect(joining(", ", "(", ") IN ("));
        String exact = table.key().stream()
                .map(column -> qualifier + column.name() + column.exactly())
                .collect(joining(", ", ") AND (", ") IN ("));
        boolean loose = MysqlTable.isLoose(table.key());
        inPieces(
                keys,
                ",",
                (sql, key) -> {
                    Row values = key.values();
                    for (int index = 0; index < values.size(); index++) {
                        table.key().get(index).appendKeyPart(sql.append(index == 0 ? '(' : ','), values.cell(index));
                    }
                    sql.append(')');
                },
                (text, piece) -> errorValues.execute(
                        before + plain + text + (loose ? exact + text : "") + ")" + after,
                        errorValues.countInKeys(piece)));
    }

    @Override
    public void insert(List<Row> rows) throws SQLException {
        String head = "INSERT INTO %s (%s) VALUES ".formatted(relation, MysqlTable.names(table.written()));
        inPieces(rows, ",", this::appendTuple, (text, piece) -> {
            try {
                errorValues.execute(head + text, errorValues.countIn(piece));
            } catch (SQLException e) {
                // The server counts rows within the piece. A duplicate may be a chunk that is read again.
                if (MysqlErrors.isAboutValue(e) && !MysqlErrors.is(e, MysqlErrors.DUPLICATE_KEY)) {
                    throw rejection(e, piece);
                }
                throw e;
            }
        });
    }

    /** Each row needs a statement of its own, since it has its own columns; but many statements travel together. */
    @Override
    public List<RowKey> patch(List<Row> patches) throws SQLException {
        List<RowKey> missing = new ArrayList<>();
        inPieces(patches, ";", this::appendUpdate, (text, piece) -> {
            if (errorValues.countIn(piece) > 0) {
                patchSingly(piece, missing);
                return;
            }
            try (Statement statement = session.connection().createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(text.toString());
                for (Row patch : piece) {
                    if (statement.getUpdateCount() == 0) {
                        missing.add(table.plan().keyOfOutputRow(patch));
                    }
                    statement.getMoreResults();
                }
            }
        });
        return missing;
    }

    @Override
    public boolean patchesAtOnce() {
        return false;
    }

    @Override
    public PenstockException failure(SQLException cause, List<Row> inserted) {
        return MysqlErrors.isAboutValue(cause)
                ? rejection(cause, List.of())
                : session.failure("write " + table.plan().name(), cause);
    }

    /** The server counts warnings only for the last statement of a text. */
    private void patchSingly(List<Row> patches, List<RowKey> missing) throws SQLException {
        for (Row patch : patches) {
            StringBuilder sql = new StringBuilder();
            appendUpdate(sql, patch);
            if (errorValues.execute(sql.toString(), errorValues.countIn(List.of(patch))) == 0) {
                missing.add(table.plan().keyOfOutputRow(patch));
            }
        }
    }

    private PenstockException rejection(SQLException cause, List<Row> piece) {
        Matcher duplicate = DUPLICATE_KEY.matcher(MysqlErrors.serverWords(cause));
        if (MysqlTable.isLoose(table.key())
                && MysqlErrors.is(cause, MysqlErrors.DUPLICATE_KEY)
                && duplicate.matches()) {
            return TargetRefusals.collidingKey(table.plan(), duplicate.group(1));
        }
        Matcher where = COLUMN.matcher(MysqlErrors.serverWords(cause));
        String named = where.matches() ? Objects.requireNonNullElse(where.group(1), where.group(2)) : "";
        // Only a name that we know counts, since the pattern can also match a part of the value.
        Written column = table.written().stream()
                .filter(written -> named.endsWith(written.column().name()))
                .max(Comparator.comparingInt(written -> written.column().name().length()))
                .orElse(null);
        Row row = piece.size() == 1 ? piece.get(0) : null;
        if (column != null && where.group(3) == null) {
            row = piece.stream()
                    .filter(each -> each.isNull(column.place()))
                    .findFirst()
                    .orElse(null);
        } else if (column != null && Integer.parseInt(where.group(3)) <= piece.size()) {
            row = piece.get(Integer.parseInt(where.group(3)) - 1);
        }
        return TargetRefusals.rejected(
                table.plan(),
                column == null ? null : column.column().name(),
                row,
                MysqlErrors.describe(cause),
                MysqlConstraints.obstacleIn(cause),
                MysqlConstraints.brokenBy(table, cause));
    }

    /** An absent timestamp is set to itself, which keeps ON UPDATE CURRENT_TIMESTAMP from acting. */
    private void appendUpdate(StringBuilder sql, Row patch) throws SQLException {
        String separator = "UPDATE " + relation + " SET ";
        for (Written column : table.written()) {
            if (!patch.isAbsent(column.place())) {
                largeValues.append(
                        sql.append(separator).append(column.name()).append('='), column, patch.cell(column.place()));
                separator = ",";
            } else if (column.type().family() == MysqlType.Family.TIMESTAMP
                    || column.type().family() == MysqlType.Family.DATETIME) {
                sql.append(separator).append(column.name()).append('=').append(column.name());
                separator = ",";
            }
        }
        separator = " WHERE ";
        for (Written column : table.key()) {
            column.appendLiteral(sql.append(separator).append(column.name()).append('='), patch.cell(column.place()));
            separator = " AND ";
            if (column.exactCollation() != null) {
                column.appendLiteral(
                        sql.append(separator)
                                .append(column.name())
                                .append(column.exactly())
                                .append('='),
                        patch.cell(column.place()));
            }
        }
    }

    private void appendTuple(StringBuilder sql, Row row) throws SQLException {
        char separator = '(';
        for (Written column : table.written()) {
            largeValues.append(sql.append(separator), column, row.cell(column.place()));
            separator = ',';
        }
        sql.append(')');
    }

    private <T> void inPieces(List<T> items, String separator, ItemWriter<T> writer, PieceSender<T> sender)
            throws SQLException {
        StringBuilder text = new StringBuilder();
        int first = 0;
        for (int index = 0; index < items.size(); index++) {
            writer.append(text.append(index == first ? "" : separator), items.get(index));
            if (index == items.size() - 1
                    || text.length() >= PIECE_CHARS
                    || index + 1 - first == PIECE_ITEMS
                    || largeValues.isHolding()) {
                sender.send(text, items.subList(first, index + 1));
                largeValues.release();
                text.setLength(0);
                first = index + 1;
            }
        }
    }
}
