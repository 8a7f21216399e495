package io.penstock.model.structure;

import io.penstock.model.table.TableName;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An index, default, constraint or other part of a source's structure. Its SQL suits only a target of the same dialect. */
public interface Feature extends Serializable {
    /** Names the feature for people, as in "the index by_date". */
    String label();

    /** Returns every column of its own table that it reads. */
    List<String> columns();

    default List<Need> needs() {
        return List.of();
    }

    /** Tells this feature from the others of its table, in every blueprint. The id is stored. */
    default String id() {
        return label();
    }

    /** Returns the noun by which the feature is counted, as in "2 checks". */
    String noun();

    /** Returns what the feature is, without its name. Two features of a table that have the same definition do the same. */
    String definition();

    /** Returns the lowest level at which a target gets the feature. */
    default Blueprint.Level level() {
        return Blueprint.Level.FULL;
    }

    /** Returns whether no application misses it, so that it is neither counted, nor listed for a target of another engine. */
    default boolean isIncidental() {
        return false;
    }

    /** Returns the ids of the features that must be built before it, and dropped after it: its own table's, and any that is {@link Worded}. */
    default List<String> dependsOn() {
        return needs().stream().map(Need::id).toList();
    }

    /** Returns the other tables that it reads. */
    default List<Read> reads() {
        return List.of();
    }

    /** Returns the column whose values it gives, if it is a generated column's expression. */
    default @Nullable String computes() {
        return null;
    }

    /** Returns whether it refuses or places a row by the values of its {@link #columns}. Indexes and foreign keys do not count. */
    default boolean testsValues() {
        return false;
    }

    /** Some columns of a table, by their names at the source. */
    record Read(TableName table, List<String> columns) implements Serializable {}

    /** When a feature is built for a table that is created. One that comes later always waits until the rows are live. */
    enum Timing {
        /** The feature is built ahead of the tables, which may need it. */
        BEFORE_TABLES,
        /** The feature is built while the tables are empty. If it comes later, the job's writes wait for it. */
        WITH_TABLES,
        ONCE_LIVE
    }

    /** All of a table's columns. It is never built, but tells whether a plan is of the same moment. */
    record Columns(List<String> columns) implements Feature {
        @Override
        public String label() {
            return "the columns";
        }

        @Override
        public String noun() {
            return "column";
        }

        @Override
        public String definition() {
            return columns.toString();
        }
    }

    /** A column that takes no NULL. */
    record NotNull(String column) implements Feature {
        @Override
        public String label() {
            return "the NOT NULL on " + column;
        }

        @Override
        public List<String> columns() {
            return List.of(column);
        }

        @Override
        public String noun() {
            return "NOT NULL constraint";
        }

        @Override
        public String definition() {
            return label();
        }

        @Override
        public Blueprint.Level level() {
            return Blueprint.Level.KEYS;
        }
    }

    /**
     * Anything that comes with its own statements, such as a view, a function, a trigger or a comment. Its id is that of a {@link
     * Need} for it.
     *
     * @param columns of its own table; none if it belongs to no table
     */
    record Worded(
            String noun,
            String name,
            Timing timing,
            Statements sql,
            List<String> columns,
            List<Read> reads,
            List<String> dependsOn,
            boolean isIncidental)
            implements Feature {
        @Override
        public String label() {
            return "the " + id();
        }

        @Override
        public String id() {
            return noun + " " + name;
        }

        @Override
        public String definition() {
            return sql.create();
        }

        @Override
        public boolean testsValues() {
            return sql.constraint() != null;
        }
    }

    /**
     * How an object is made and unmade. Each text may hold several statements.
     *
     * @param replace turns an older form into this one; null if that takes a drop, or only the create where there is no drop
     * @param drop empty if it is never dropped
     * @param probe a query that gives a row if the target has an object in its place; empty if only the ledger can tell
     * @param constraint the name under which the target refuses a row that breaks it; null if it refuses none
     */
    record Statements(
            String create,
            @Nullable String replace,
            String drop,
            String probe,
            @Nullable String constraint) implements Serializable {
        /** Changes nothing. As a drop, it has the feature built again whenever what it depends on is. */
        public static final String NOTHING = "SELECT 1";
    }

    /**
     * Any index of the table, the one of its key too.
     *
     * @param parts empty unless it is an ordinary index of whole columns and all rows, which any engine can build
     * @param sql without its name, and without the word UNIQUE
     * @param locale the database's, if that decides which values are equal in it
     */
    record Index(
            String name,
            boolean unique,
            Form form,
            List<String> columns,
            List<Part> parts,
            String sql,
            List<Need> needs,
            @Nullable String locale)
            implements Feature {

        public enum Form {
            BARE,
            PRIMARY,
            /** The index is declared as a unique constraint, as are the next two. */
            CONSTRAINT,
            DEFERRABLE,
            DEFERRED,
            /** Its table takes no writes while it is built. */
            OFFLINE
        }

        /** One of its columns. The bytes are the most that a value can have; zero if the source does not say. */
        public record Part(String column, boolean descending, long maxBytes) implements Serializable {}

        @Override
        public String label() {
            return "the index " + name;
        }

        @Override
        public String noun() {
            return "index";
        }

        @Override
        public String definition() {
            return (unique ? "UNIQUE " : "") + sql;
        }

        @Override
        public Blueprint.Level level() {
            return Blueprint.Level.INDEXES;
        }

        public List<String> partColumns() {
            return parts.stream().map(Part::column).toList();
        }

        public Index plain() {
            return new Index(name, false, form == Form.OFFLINE ? form : Form.BARE, columns, parts, sql, needs, null);
        }

        /** Returns what {@link #plain} loses. */
        public Other uniqueness(String reason) {
            return new Other("the uniqueness of " + label(), reason);
        }
    }

    /** A column's default. A counter is one that numbers rows. */
    record Default(
            String column,
            boolean counter,
            List<String> columns,
            String sql,
            List<Need> needs,
            PortableDefault portable)
            implements Feature {
        @Override
        public String label() {
            return (counter ? "the sequence for " : "the default for ") + column;
        }

        @Override
        public String noun() {
            return counter ? "sequence" : "default";
        }

        @Override
        public String definition() {
            return column + " " + sql;
        }

        /** Returns the same default in another dialect. */
        public Default worded(String otherSql, List<Need> otherNeeds) {
            return new Default(column, counter, columns, otherSql, otherNeeds, portable);
        }
    }

    record Check(String name, List<String> columns, String sql, List<Need> needs) implements Feature {
        @Override
        public String label() {
            return "the check " + name;
        }

        @Override
        public String noun() {
            return "check";
        }

        @Override
        public boolean testsValues() {
            return true;
        }

        @Override
        public String definition() {
            return sql;
        }
    }

    record ForeignKey(
            String name,
            List<String> columns,
            TableName parent,
            List<String> parentColumns,
            String sql,
            ReferenceRules rules)
            implements Feature {
        @Override
        public String label() {
            return "the foreign key " + name;
        }

        @Override
        public String noun() {
            return "foreign key";
        }

        @Override
        public String definition() {
            return columns + " " + parent + " " + sql;
        }

        @Override
        public List<Read> reads() {
            return List.of(new Read(parent, parentColumns));
        }

        /** Returns the same foreign key in another dialect. */
        public ForeignKey worded(String otherName, String otherSql) {
            return new ForeignKey(otherName, columns, parent, parentColumns, otherSql, rules);
        }
    }

    /**
     * An object that only {@code full} would carry over, and does not. Its id is that of a {@link Need} for it.
     *
     * @param reason follows the word "because"
     * @param probe a query that gives a row if the target has it all the same; empty if there is none
     */
    record Uncarried(String noun, String name, String reason, String probe, boolean isIncidental) implements Feature {
        @Override
        public String label() {
            return "the " + id();
        }

        @Override
        public String id() {
            return noun + " " + name;
        }

        @Override
        public List<String> columns() {
            return List.of();
        }

        @Override
        public String definition() {
            return id();
        }
    }

    /** Something that is never carried over. The reason follows the word "because". */
    record Other(String label, String reason) implements Feature {
        public static Other code(String label) {
            return new Other(label, "code is not copied");
        }

        public static Other partitioning() {
            return new Other("the partitioning", "a created table is a plain one");
        }

        @Override
        public List<String> columns() {
            return List.of();
        }

        @Override
        public String noun() {
            return "other part";
        }

        @Override
        public String definition() {
            return label;
        }

        /** Returns the lowest level at which it is said to be left out. */
        @Override
        public Blueprint.Level level() {
            return Blueprint.Level.INDEXES;
        }
    }
}
