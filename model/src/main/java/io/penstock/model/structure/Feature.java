package io.penstock.model.structure;

import io.penstock.model.table.TableName;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One index, default, constraint or other part of a source table. Its SQL suits only a target of the same dialect. */
public sealed interface Feature extends Serializable {
    /** For people, as in "the index by_date". */
    String label();

    /** Every column of its own table that it reads. */
    List<String> columns();

    default List<Need> needs() {
        return List.of();
    }

    /**
     * Any index of the table, the one of its key too.
     *
     * @param parts empty unless it is an ordinary index of whole columns and all rows, which any engine can build
     * @param sql without the word UNIQUE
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
            /** Declared as a unique constraint, as are the next two. */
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

        public List<String> partColumns() {
            return parts.stream().map(Part::column).toList();
        }

        public Index plain() {
            return new Index(name, false, form == Form.OFFLINE ? form : Form.BARE, columns, parts, sql, needs, null);
        }

        /** What {@link #plain} loses. */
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

        /** The same in another dialect. */
        public Default worded(String otherSql, List<Need> otherNeeds) {
            return new Default(column, counter, columns, otherSql, otherNeeds, portable);
        }
    }

    record Check(String name, List<String> columns, String sql, List<Need> needs) implements Feature {
        @Override
        public String label() {
            return "the check " + name;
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

        /** The same in another dialect. */
        public ForeignKey worded(String otherName, String otherSql) {
            return new ForeignKey(otherName, columns, parent, parentColumns, otherSql, rules);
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
    }
}
