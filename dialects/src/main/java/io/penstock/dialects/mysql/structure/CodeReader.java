package io.penstock.dialects.mysql.structure;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.structure.StoredCode.Kind;
import io.penstock.dialects.mysql.syntax.CodeText;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the sequences, routines, views, triggers and events of the databases that have the tables. Only SHOW CREATE has their exact text. */
final class CodeReader {
    static final String NO_EVENTS = "no event may run on the target while it is synced";

    private static final Set<Integer> GONE = Set.of(1146, 1305, 1347, 1360);

    private static final String UNREADABLE = Character.toString(0xFFFD);

    private final Session session;
    private final Inventory inventory;
    private final Sight sight;

    private final Map<Long, List<Feature>> features;

    /** What SHOW CREATE gives. Without a text, there may be a reason. */
    private record Shown(
            @Nullable String text,
            String mode,
            String collation,
            @Nullable String reason) {
        Shown(@Nullable String text, String mode, String collation) {
            this(text, mode, collation, null);
        }
    }

    /** @param features by table, to which it adds */
    CodeReader(Session session, List<TablePlan> tables, Map<Long, List<Feature>> features, Sight sight)
            throws SQLException {
        this.session = session;
        this.inventory = new Inventory(session, tables, features);
        this.sight = sight;

        this.features = features;
    }

    void read() throws SQLException {
        List<Feature> free = new ArrayList<>();
        for (Inventory.Entry entry : inventory.entries()) {
            switch (entry.type()) {
                case "SEQUENCE", "FUNCTION", "PROCEDURE", "VIEW" ->
                    object(Kind.valueOf(entry.type()), entry.name()).ifPresent(free::add);
                case "EVENT" -> free.add(new LeftOut("event", entry.name(), NO_EVENTS));
                case "PACKAGE" -> free.add(new LeftOut("package", entry.name(), "Penstock cannot create it"));
                default -> {}
            }
        }
        free.addAll(sight.blindSpots(inventory.databases()));
        free.addAll(inventory.collations());
        free.add(LeftOut.remark(
                "accounts, grants and definers",
                "what Penstock creates belongs to the target's account, and runs with its rights"));
        features.put(Blueprint.NO_TABLE, free);

        List<Inventory.Trigger> triggers = inventory.triggers();
        for (Inventory.Trigger trigger : triggers) {
            List<String> later = triggers.stream()
                    .filter(other ->
                            other.table() == trigger.table() && other.moment().equals(trigger.moment()))
                    .dropWhile(other -> !other.equals(trigger))
                    .skip(1)
                    .map(other -> other.name().name())
                    .toList();
            trigger(trigger, later).ifPresent(features.getOrDefault(trigger.table(), new ArrayList<>())::add);
        }
    }

    private Optional<Feature> object(Kind kind, TableName name) throws SQLException {
        return show(kind, name).map(shown -> {
            if (shown.text() == null) {
                return unread(kind, name, shown);
            }
            CodeText create = new CodeText(shown.text(), shown.mode());
            Tokens tokens = create.tokens();
            int word = tokens.find(kind.name());
            int definer = tokens.slice(0, word).find("DEFINER");
            // Between the definer and the kind, a view says whose rights it has, and a function whether it aggregates.
            String head = create.between(1, definer) + " "
                    + create.between(Math.min(tokens.find("SQL", "AGGREGATE"), word), word);
            String text = create.from(word + 1 + tokens.from(word + 1).tableNameSize());
            return resolved(kind, name, head.strip(), text, shown, List.of(), List.of());
        });
    }

    private Optional<Feature> trigger(Inventory.Trigger trigger, List<String> later) throws SQLException {
        return show(Kind.TRIGGER, trigger.name()).map(shown -> {
            if (shown.text() == null) {
                return unread(Kind.TRIGGER, trigger.name(), shown);
            }
            CodeText create = new CodeText(shown.text(), shown.mode());
            int body = create.tokens().find("EACH") + 2;
            body += create.tokens().at(body).is("FOLLOWS", "PRECEDES") ? 2 : 0;
            return resolved(
                    Kind.TRIGGER,
                    trigger.name(),
                    trigger.moment(),
                    create.from(body),
                    shown,
                    inventory.columnsNamed(trigger.table(), create.tokens().from(body)),
                    later);
        });
    }

    private Feature unread(Kind kind, TableName name, Shown shown) {
        return new LeftOut(
                kind.noun(), name, Objects.requireNonNullElseGet(shown.reason(), () -> sight.cannotRead(kind, name)));
    }

    private Feature resolved(
            Kind kind,
            TableName name,
            String head,
            String text,
            Shown shown,
            List<String> columns,
            List<String> later) {
        CodeText code = new CodeText(text, shown.mode());
        if (inventory.buildsStatementsForSource(code)) {
            return new LeftOut(kind.noun(), name, "it builds statements that name the source's database");
        }
        // A view's bare tables are in the database of the session that has printed it.
        Inventory.Uses uses = inventory.usesOf(code, kind == Kind.VIEW ? "" : name.schema(), name.schema());
        List<String> needed =
                uses.code().stream().filter(id -> !id.equals(kind.idOf(name))).toList();
        if (uses.outside() != null) {
            return new LeftOut(
                    kind.noun(),
                    name,
                    "it calls %s, whose database has none of the pipeline's tables".formatted(uses.outside()));
        }
        return new StoredCode(
                kind,
                name,
                head,
                text,
                shown.mode(),
                shown.collation(),
                later,
                columns,
                uses.reads(),
                needed,
                uses.references());
    }

    /** Returns empty if the object has been dropped meanwhile. */
    private Optional<Shown> show(Kind kind, TableName name) throws SQLException {
        try {
            String sql = "SHOW CREATE %s %s".formatted(kind, MysqlSql.quote(name));
            Shown shown = session.queryAsIs(sql, row -> toShown(kind, row)).get(0);
            if (shown.text() == null || !shown.text().contains(UNREADABLE)) {
                return Optional.of(shown);
            }
            // The text is kept in the character set of the client that wrote it, and our sessions have no results
            // converted.
            session.execute("SET character_set_results = utf8mb4");
            try {
                return Optional.of(
                        session.queryAsIs(sql, row -> toShown(kind, row)).get(0));
            } finally {
                session.execute("SET character_set_results = NULL");
            }
        } catch (SQLException e) {
            if (MysqlErrors.isPassing(e)) {
                throw e;
            }
            // One object that the server cannot show must not stop the rows.
            String reason = MysqlErrors.isDenied(e) ? null : "the source said: " + MysqlErrors.serverWords(e);
            return GONE.contains(e.getErrorCode()) ? Optional.empty() : Optional.of(new Shown(null, "", "", reason));
        }
    }

    private static Shown toShown(Kind kind, ResultSet row) throws SQLException {
        return switch (kind) {
            case SEQUENCE -> new Shown(row.getString(2), "", "");
            case VIEW -> new Shown(row.getString(2), "", row.getString(4));
            case FUNCTION, PROCEDURE, TRIGGER -> new Shown(row.getString(3), row.getString(2), row.getString(5));
        };
    }
}
