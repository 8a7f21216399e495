package io.penstock.dialects.postgres.structure;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.dialects.postgres.structure.CatalogEntry.Address;
import io.penstock.dialects.postgres.structure.GivenTables.Table;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Timing;
import io.penstock.model.structure.Partition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the entries of the catalog into features: whose each is, when it is built, and what it rests on. */
final class ObjectFeatures {
    private static final Set<String> EARLY_KINDS =
            Set.of("schema", "extension", "type", "collation", "sequence", "function", "procedure", "aggregate");

    private final GivenTables tables;
    private final List<CatalogEntry> entries = new ArrayList<>();
    private final Map<Address, CatalogEntry> objects = new LinkedHashMap<>();
    private final Dependencies dependencies;
    private final Reach reach;

    ObjectFeatures(Session session, GivenTables tables) throws SQLException {
        this.tables = tables;
        PostgresTypes types = new PostgresTypes(session);
        for (CatalogEntry found : CatalogEntry.readAll(session, tables)) {
            Table home = tables.at(found.home());
            if (home == null || home.plan() != null) {
                CatalogEntry entry = found.isObject() && found.sql().isEmpty() ? wordType(found, types) : found;
                entries.add(entry);
                if (entry.isObject()) {
                    objects.put(entry.address(), entry);
                }
            }
        }
        this.dependencies = new Dependencies(
                session, entries.stream().map(CatalogEntry::address).distinct().toList());
        this.reach = new Reach(tables, dependencies, objects);
    }

    /** Gives each feature with the id of its table, or with {@link Blueprint#NO_TABLE}. */
    void forEach(BiConsumer<Long, Feature> taker) {
        for (CatalogEntry entry : entries) {
            TablePlan owner = ownerOf(entry);
            taker.accept(owner == null ? Blueprint.NO_TABLE : owner.id(), featureOf(entry));
        }
    }

    private static CatalogEntry wordType(CatalogEntry entry, PostgresTypes types) throws SQLException {
        long oid = entry.address().oid();
        List<TypeDefinition> all = entry.kind().equals("collation") ? types.ofCollation(oid) : types.ofType(oid);
        return entry.worded(all.isEmpty() ? null : all.get(all.size() - 1).createSql());
    }

    private Feature featureOf(CatalogEntry entry) {
        String flaw = flawOf(entry);
        if (flaw != null) {
            return new Feature.Uncarried(nounOf(entry), nameOf(entry), flaw, EntryStatements.probe(entry), false);
        }
        TablePlan owner = ownerOf(entry);
        Set<String> dependsOn = restsOn(entry);
        Map<TableName, Set<String>> read = new LinkedHashMap<>();
        columnsOf(entry).forEach((table, columns) -> {
            read.computeIfAbsent(table.wholeName(), any -> new TreeSet<>()).addAll(columns);
            if (table.isPartition() && table.oid() == entry.home()) {
                dependsOn.add(tables.partition(table).id());
            }
        });
        Set<String> own = owner == null ? null : read.remove(owner.name());
        return new Feature.Worded(
                nounOf(entry),
                nameOf(entry),
                timingOf(entry),
                EntryStatements.of(entry),
                own == null ? List.of() : List.copyOf(own),
                read.entrySet().stream()
                        .map(table -> new Feature.Read(table.getKey(), List.copyOf(table.getValue())))
                        .toList(),
                List.copyOf(dependsOn),
                isIncidental(entry));
    }

    /** Comments and settings are incidental, and so is a column's own sequence, for which its default speaks. */
    private static boolean isIncidental(CatalogEntry entry) {
        return !entry.isObject() || (entry.kind().equals("sequence") && !isSharedSequence(entry));
    }

    /** What the server knows an object to rest on is left to the target, which may have it already. */
    private @Nullable String flawOf(CatalogEntry entry) {
        return entry.flaw() != null || !entry.isObject()
                ? entry.flaw()
                : reach.code(entry).stream()
                        .filter(code -> code.flaw() != null)
                        .filter(code ->
                                !dependencies.closure(List.of(entry.address())).contains(code.address()))
                        .map(code -> "it calls the %s %s, which is left out".formatted(code.kind(), code.name()))
                        .findFirst()
                        .orElse(null);
    }

    private Map<Table, Set<String>> columnsOf(CatalogEntry entry) {
        Map<Table, Set<String>> columns = new LinkedHashMap<>();
        Table home = tables.at(entry.home());
        if (!isSharedSequence(entry) && (home != null || entry.isObject())) {
            columns.putAll(reach.columns(entry));
        }
        if (home != null) {
            Set<String> own = columns.computeIfAbsent(home, any -> new TreeSet<>());
            if (!entry.column().isEmpty()) {
                own.add(entry.column());
            }
        }
        return columns;
    }

    /** A shared sequence does not go with the column that owns it. */
    private static boolean isSharedSequence(CatalogEntry entry) {
        return entry.kind().equals("sequence") && entry.home() == 0;
    }

    private Set<String> restsOn(CatalogEntry entry) {
        Set<String> ids = new LinkedHashSet<>();
        CatalogEntry subject = entry.isObject() ? null : objects.get(entry.address());
        Table home = tables.at(entry.home());
        if (subject != null) {
            ids.add(idOf(subject));
        } else if (home != null && !entry.isObject() && tables.at(entry.address()) == null) {
            // The entry is about an index or a constraint, which is a feature of its own kind.
            Stream.of("the index ", "the check ", "the foreign key ")
                    .map(kind -> kind + entry.ownName())
                    .map(id -> home.isPartition() ? Partition.Part.idOf(tables.partition(home), id) : id)
                    .forEach(ids::add);
            ids.add(PartitionFeatures.INDEX_NAME + " " + entry.ownName());
        }
        for (Dependencies.Use use : entry.isObject() ? dependencies.of(entry.address()) : List.<Dependencies.Use>of()) {
            CatalogEntry used = objects.get(use.address());
            Table table = tables.at(use.address());
            if (used != null) {
                ids.add(idOf(used));
            } else if (table != null && table.isPartition() && !isSharedSequence(entry)) {
                ids.add(tables.partition(table).id());
            }
        }
        return ids;
    }

    private Timing timingOf(CatalogEntry entry) {
        if (!entry.isObject()) {
            // How values are stored must be settled before they come.
            boolean early = entry.aspect().equals(CatalogEntry.OWNERSHIP)
                    || (tables.at(entry.address()) != null && !entry.aspect().equals(CatalogEntry.COMMENT));
            return early ? Timing.WITH_TABLES : Timing.ONCE_LIVE;
        }
        Set<Address> under = dependencies.closure(List.of(entry.address()));
        if (under.stream()
                .map(objects::get)
                .anyMatch(object -> object != null && !EARLY_KINDS.contains(object.kind()))) {
            return Timing.ONCE_LIVE;
        }
        boolean needsTable = entry.home() != 0
                || (!isSharedSequence(entry) && under.stream().anyMatch(address -> tables.at(address) != null));
        return needsTable ? Timing.WITH_TABLES : Timing.BEFORE_TABLES;
    }

    private @Nullable TablePlan ownerOf(CatalogEntry entry) {
        Table home = tables.at(entry.home());
        return home == null ? null : home.plan();
    }

    private String idOf(CatalogEntry object) {
        return nounOf(object) + " " + nameOf(object);
    }

    private static String nounOf(CatalogEntry entry) {
        if (entry.isObject()) {
            return entry.kind().equals("table constraint") ? "exclusion constraint" : entry.kind();
        }
        return Set.of(CatalogEntry.COMMENT, CatalogEntry.CONTENT, CatalogEntry.OWNERSHIP)
                        .contains(entry.aspect())
                ? entry.aspect()
                : "setting";
    }

    /** The name of a table's part lacks the table's name, and so outlasts it. */
    private String nameOf(CatalogEntry entry) {
        Table home = tables.at(entry.home());
        boolean isOwnPart = home != null && !home.isPartition() && !entry.kind().equals("sequence");
        String name = isOwnPart ? entry.ownName() : entry.name();
        if (entry.isObject()) {
            return name;
        }
        String subject = isOwnPart && tables.at(entry.address()) != null
                ? (entry.column().isEmpty() ? "table" : "column " + entry.column())
                : "%s%s %s"
                        .formatted(
                                entry.column().isEmpty() ? "" : "column " + entry.column() + " of the ",
                                entry.kind(),
                                name);
        return switch (nounOf(entry)) {
            case "setting" -> entry.aspect() + " for the " + subject;
            case CatalogEntry.COMMENT -> "on the " + subject;
            default -> "of the " + subject;
        };
    }
}
