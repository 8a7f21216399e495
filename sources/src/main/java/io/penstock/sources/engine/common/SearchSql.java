package io.penstock.sources.engine.common;

import static java.util.Objects.requireNonNull;

import io.penstock.model.feedback.RowSearch.Found;
import io.penstock.model.feedback.RowSearch.Joined;
import io.penstock.model.feedback.RowSearch.Keyed;
import io.penstock.model.feedback.RowSearch.Search;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TablePlan;
import java.util.Arrays;
import java.util.List;

/** What the queries of every engine's searches have in common. */
public final class SearchSql {
    private SearchSql() {}

    /** Returns the condition of {@link Facts#STARTS}. */
    public static String starts(TablePlan table) {
        Membership membership = requireNonNull(table.membership());
        return switch (membership.start()) {
            case ALL -> "true";
            case SOME -> Filter.enclose(requireNonNull(membership.also()).sql());
            case NONE -> "false";
        };
    }

    /** Returns what a search's rows must pass, besides having one of its values or keys. */
    public static String filter(Search search) {
        if (search.wanted() instanceof Joined joined) {
            return joined.link().kind() == Link.Kind.FOLLOWS ? search.table().where() : "true";
        }
        return search.wanted() instanceof Keyed ? "true" : search.table().where() + " AND " + starts(search.table());
    }

    /** Returns whether the search has no value or key to look for. */
    public static boolean isEmpty(Search search) {
        return (search.wanted() instanceof Joined joined && joined.values().isEmpty())
                || (search.wanted() instanceof Keyed keyed && keyed.keys().isEmpty());
    }

    /** Names the row that the search is about, for a message. */
    public static String describe(Search search) {
        return search.wanted() instanceof Keyed keyed ? describe(search.table(), keyed.keys()) : "a row";
    }
    /** Names the row that a query by these keys is about, for a message. */
    public static String describe(TablePlan table, List<Row> keys) {
        return keys.size() == 1 ? "the row " + RowNames.of(table, RowKey.of(table.id(), keys.get(0))) : "a row";
    }

    /** Splits a row that has a table's delivered columns, and then its facts. */
    public static Found found(TablePlan table, Row both) {
        int delivered = table.output().columns().size();
        byte[][] row = new byte[delivered][];
        byte[][] facts = new byte[both.size() - delivered][];
        Arrays.setAll(row, both::cell);
        Arrays.setAll(facts, place -> both.cell(delivered + place));
        return new Found(requireAsPlanned(table, new Row(row)), new Row(facts));
    }

    /** A query that is ahead of the log can meet a column that has been widened, whose values the sinks have no room for yet. */
    static Row requireAsPlanned(TablePlan table, Row row) {
        List<Column> columns = table.output().columns();
        for (int place = 0; place < row.size(); place++) {
            PortableType type = columns.get(place).portable();
            if (type.family() == PortableType.Family.TEXT
                    && type.isBounded()
                    && row.cell(place).length > type.size()
                    && requireNonNull(row.text(place)).codePoints().count() > type.size()) {
                throw SchemaChange.refusal(
                        table.name(),
                        "its column %s was widened".formatted(columns.get(place).name()));
            }
        }
        return row;
    }
}
