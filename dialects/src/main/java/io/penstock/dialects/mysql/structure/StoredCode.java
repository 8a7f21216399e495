package io.penstock.dialects.mysql.structure;

import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;

/**
 * A sequence, routine, view or trigger. Its text has the names of the source, and no definer.
 *
 * @param name with an empty schema if it is in the URL's database
 * @param head what stands between CREATE and the word for its kind; for a trigger, when it fires
 * @param text what follows its name; for a trigger, its body
 * @param mode the sql_mode that it runs under
 * @param collation that of its constants
 * @param precedes the triggers that fire after it, in order
 * @param columns those of a trigger's table that it names
 * @param mentions the other objects that the text names
 */
public record StoredCode(
        Kind kind,
        TableName name,
        String head,
        String text,
        String mode,
        String collation,
        List<String> precedes,
        List<String> columns,
        List<Read> reads,
        List<String> dependsOn,
        List<Reference> mentions)
        implements Feature {
    /** The kinds' names are their words in SQL. */
    public enum Kind {
        SEQUENCE,
        FUNCTION,
        PROCEDURE,
        VIEW,
        TRIGGER;

        public String noun() {
            return name().toLowerCase(Locale.ROOT);
        }

        public String idOf(TableName name) {
            return noun() + " " + name;
        }
    }

    /** The place of a name's first token in the text, and the object that it stands for. */
    public record Reference(int token, TableName object, boolean isTable) implements Serializable {}

    @Override
    public String id() {
        return kind.idOf(name);
    }

    @Override
    public String label() {
        return "the " + id();
    }

    @Override
    public String noun() {
        return kind.noun();
    }

    @Override
    public String definition() {
        return String.join(" ", head, text, mode, collation, precedes.toString());
    }
}
