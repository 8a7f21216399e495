package io.penstock.model.scope;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.Origins;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a scope's tables meant when their rows were copied. Neither an edited filter nor an altered table gives any event for
 * the rows that it affects, so the checkpoint and each sink store this, and it is compared at every start.
 */
public final class ScopeDefinition {
    public static final ScopeDefinition EMPTY = new ScopeDefinition(new TreeMap<>());
    public static final String NEW_TABLE = "it is new to the pipeline";

    private final SortedMap<String, TableRecord> tables;

    private ScopeDefinition(SortedMap<String, TableRecord> tables) {
        this.tables = tables;
    }

    public static ScopeDefinition of(Scope scope) {
        return EMPTY.followedBy(scope);
    }

    public static ScopeDefinition parse(String text) {
        SortedMap<String, TableRecord> tables = new TreeMap<>();
        text.lines()
                .map(line -> List.of(line.split(" ", -1)))
                .forEach(words -> tables.put(
                        URLDecoder.decode(words.get(0), UTF_8), RecordText.parse(words.subList(1, words.size()))));
        return new ScopeDefinition(tables);
    }

    /** The text has one line to a table. */
    public String text() {
        return tables.entrySet().stream()
                .map(entry -> URLEncoder.encode(entry.getKey(), UTF_8) + " " + RecordText.of(entry.getValue()))
                .collect(joining("\n"));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ScopeDefinition that && tables.equals(that.tables);
    }

    @Override
    public int hashCode() {
        return tables.hashCode();
    }

    /** Returns the names as they are printed. */
    public Set<String> tableNames() {
        return Collections.unmodifiableSet(tables.keySet());
    }

    public Optional<TableRecord> recordOf(Object table) {
        return Optional.ofNullable(tables.get(table.toString()));
    }

    /** Returns the {@link TablePlan#targetName} of one of its tables. */
    public TableName targetNameOf(TableName table) {
        return recordOf(table).orElseThrow().otherNames().targetName(table);
    }

    /** Returns the target names of all its tables, with {@code public} for the default schema, so that they compare whichever engine each comes from. */
    public Set<TableName> targetNames() {
        return tables.keySet().stream()
                .map(name -> targetNameOf(TableName.parse(name)).qualified(TableName.PUBLIC))
                .collect(Collectors.toSet());
    }

    /** Returns whether a target has been readied for the table's rows under the name that the plan has for it there. */
    public boolean hasPlaced(TablePlan table) {
        return hasHad(table.name()) && isSameOnTarget(targetNameOf(table.name()), table.targetName());
    }

    /** Returns the tables that are awaited or being copied, each with its reason. */
    public SortedMap<String, String> staleTables() {
        SortedMap<String, String> stale = new TreeMap<>();
        tables.forEach((name, table) -> {
            if (table.state() == TableState.AWAITED || table.state() == TableState.COPYING) {
                stale.put(name, table.reason());
            }
        });
        return stale;
    }

    /** Returns the {@link TableRecord#heldBackNames} by table. */
    public SortedMap<String, List<String>> heldBackColumns() {
        SortedMap<String, List<String>> held = new TreeMap<>();
        tables.forEach((name, table) -> held.put(name, table.heldBackNames()));
        held.values().removeIf(List::isEmpty);
        return held;
    }

    /** Returns whether all of its tables are current. */
    public boolean isWhole() {
        return tables.values().stream().allMatch(table -> table.state() == TableState.CURRENT);
    }

    /** Returns whether any of its tables is linked. */
    public boolean hasLinks() {
        return tables.values().stream().anyMatch(TableRecord::isLinked);
    }

    /** Returns false until the first copy of one of its tables has begun. */
    public boolean hasBegun() {
        return tables.values().stream().anyMatch(TableRecord::isKnown);
    }

    public long newestCopy() {
        return tables.values().stream().mapToLong(TableRecord::copy).max().orElse(0);
    }

    /** Returns whether the table's rows here are those that the plan's changes go on from. */
    public boolean continues(TablePlan table) {
        return recordOf(table.name())
                .filter(stored -> stored.isOfCopy(table.copy()))
                .isPresent();
    }

    /** Returns whether it knows of a change to the table's columns that the plan has yet to come to. */
    public boolean isAheadOf(TablePlan table) {
        return recordOf(table.name())
                .filter(stored -> stored.isOfCopy(table.copy()) && !stored.leadsTo(TableRecord.of(table)))
                .isPresent();
    }

    /** Returns those of today's tables whose columns differ from these, and which the log may yet follow in place. */
    public List<TablePlan> alteredAmong(Scope wanted) {
        return wanted.wanted().tables().stream()
                .filter(table -> recordOf(table.name())
                        .filter(stored -> stored.mayHaveBeenAlteredTo(table))
                        .isPresent())
                .toList();
    }

    /** Returns the definition as it will be if the log does follow the {@linkplain #alteredAmong altered tables}. Whoever goes on by it must have their old shapes from elsewhere. */
    public ScopeDefinition expecting(Scope wanted) {
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        alteredAmong(wanted)
                .forEach(table ->
                        changed.computeIfPresent(table.name().toString(), (name, stored) -> stored.alteredTo(table)));
        return new ScopeDefinition(changed);
    }

    /** Returns the definition with that table stale, if it has it. */
    public ScopeDefinition outdating(String table, String reason) {
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        changed.computeIfPresent(table, (name, stored) -> stored.stale(reason));
        return new ScopeDefinition(changed);
    }

    /** Returns the definition for a target whose table has been given the plan's columns, and is about to get its rows. */
    public ScopeDefinition awaiting(TablePlan table) {
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        String name = table.name().toString();
        changed.put(name, TableRecord.of(table).stale(staleTables().getOrDefault(name, NEW_TABLE)));
        return new ScopeDefinition(changed);
    }

    /** Returns the definition for a target whose table has been given the plan's columns in place. */
    public ScopeDefinition reshaping(TablePlan table) {
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        changed.computeIfPresent(
                table.name().toString(), (name, stored) -> TableRecord.of(table).in(stored.state(), stored.reason()));
        return new ScopeDefinition(changed);
    }

    /** Returns the definition for a target that is claimed anew: the awaited tables that it has had stay its own, to be altered and merged. */
    public ScopeDefinition inheriting(ScopeDefinition earlier) {
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        staleTables()
                .forEach((name, reason) -> earlier.recordOf(name)
                        .filter(TableRecord::isKnown)
                        .filter(had -> isSameOnTarget(
                                earlier.targetNameOf(TableName.parse(name)), targetNameOf(TableName.parse(name))))
                        .ifPresent(had -> changed.put(name, had.stale(reason))));
        return new ScopeDefinition(changed);
    }

    /** Returns the definition for a target that has renamed a table, or some of its columns. */
    public ScopeDefinition renaming(TableName from, TableName to, Map<String, String> columns) {
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        changed.put(
                to.toString(), requireNonNull(changed.remove(from.toString())).withNames(from, columns));
        return new ScopeDefinition(changed);
    }

    /** Returns the definition for a target on which the table that it knew by that name is now called as the plan says. */
    public ScopeDefinition moving(TableName from, TablePlan table) {
        ScopeDefinition moved = renaming(from, table.name(), Map.of());
        moved.tables.computeIfPresent(
                table.name().toString(), (name, stored) -> stored.calledAlso(OtherNames.of(table)));
        return moved;
    }

    /** Returns each {@link TablePlan#storedName} by today's name. */
    public Map<TableName, TableName> storedNames() {
        Map<TableName, TableName> names = new HashMap<>();
        tables.forEach((name, stored) -> names.put(TableName.parse(name), stored.storedName(TableName.parse(name))));
        return names;
    }

    /** Returns the definition for a table that goes on with its rows under another name; see {@link FormerNames#inLog}. */
    public ScopeDefinition continuingAs(TableName from, TableName to, List<TableName> inLog) {
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        changed.put(
                to.toString(), requireNonNull(changed.remove(from.toString())).movedTo(from, to, inLog));
        return new ScopeDefinition(changed);
    }

    /** Returns the definition with the scope's names for the tables that have only been renamed. After a restart, those may be the older ones. */
    public ScopeDefinition namedAsIn(Scope scope) {
        return SameCopies.namedAsIn(this, scope);
    }

    /** Returns the definition for a checkpoint, once the log has said what became of the table that had this name. */
    public ScopeDefinition hearing(String table, Renaming news) {
        if (tables.keySet().stream().noneMatch(name -> renamingOf(name).table().equals(table))) {
            return this;
        }
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        changed.replaceAll((name, stored) -> renamingOf(name).table().equals(table)
                ? stored.renamedSince(renamingOf(name).then(news, stored.fieldNames()))
                : stored);
        return new ScopeDefinition(changed);
    }

    /** Returns the plan of an awaited table with all its origins, by what the log has said up to the place where it is copied. Refuses one that would deliver a column that was left out. */
    public TablePlan traced(TablePlan table) {
        Ancestor.requireAsPlanned(table, this);
        TablePlan traced = table.origins().isKnown() ? table : withInheritedOrigins(table);
        tables.forEach((name, stored) -> LeftOutColumns.requireStillOut(stored, stored.allOrigins(name), traced));
        return traced;
    }

    private TablePlan withInheritedOrigins(TablePlan table) {
        Origins inherited = tables.entrySet().stream()
                .filter(stored -> stored.getValue().isKnown()
                        && renamingOf(stored.getKey())
                                .table()
                                .equals(table.name().toString()))
                .findFirst()
                .map(stored -> originsByNewNames(stored.getKey(), stored.getValue()))
                .orElse(Origins.UNKNOWN);
        return table.withOrigins(
                inherited.orNamed(table.copy(), table.name(), table.source().columnNames()));
    }

    /** Returns the name under which it has a table that is new to it, and that the scope has under that name no more. */
    public Optional<TableName> formerNameOf(TablePlan table, Scope scope) {
        if (hasHad(table.name())) {
            return Optional.empty();
        }
        List<TableName> left = leftBy(scope).stream().filter(this::hasHad).toList();
        return SameCopies.nameIn(this, table.name(), table.storedName(), table.copy())
                .filter(left::contains)
                .or(() -> left.stream()
                        .filter(name -> recordOf(name)
                                .orElseThrow()
                                .allOrigins(name)
                                .table()
                                .equals(table.origins().table()))
                        .findFirst());
    }

    /** Returns whether a sink has ever been readied for the table's rows. */
    public boolean hasHad(TableName table) {
        return recordOf(table).filter(TableRecord::isKnown).isPresent();
    }

    /** Returns the definition with the tables stale that a sink holds from another copy or not at all, or whose copy has ended only there. */
    public ScopeDefinition agreedWith(ScopeDefinition ofSink) {
        ScopeDefinition sink = SameCopies.namedAsIn(ofSink, this);
        SortedMap<String, TableRecord> changed = new TreeMap<>(tables);
        changed.replaceAll((name, ours) -> {
            Optional<TableRecord> theirs = sink.recordOf(name);
            return !ours.isFollowed()
                            || theirs.filter(stored -> stored.isOfCopy(ours.copy())
                                            && Objects.equals(
                                                    stored.otherNames().former().stored(),
                                                    ours.otherNames().former().stored())
                                            && (ours.state() == TableState.CURRENT
                                                    || stored.state() == TableState.COPYING))
                                    .isPresent()
                    ? ours
                    : ours.stale(theirs.map(TableRecord::reason)
                            .filter(reason -> !reason.isEmpty())
                            .orElse("an earlier change to it was cut short"));
        });
        return new ScopeDefinition(changed);
    }

    /** Returns what a sink stores once it takes its rows by that scope. A table that has left is kept, as stale, until the scope is whole. */
    public ScopeDefinition followedBy(Scope scope) {
        return namedAsIn(scope).withStatesOf(scope);
    }

    private ScopeDefinition withStatesOf(Scope scope) {
        SortedMap<String, TableRecord> next = new TreeMap<>();
        if (!scope.isWhole()) {
            tables.forEach((name, stored) -> next.put(name, stored.in(TableState.LEAVING, "")));
        }
        for (Scope.Awaited awaited : scope.awaited()) {
            TableName name = awaited.plan().name();
            next.put(
                    name.toString(),
                    recordOf(name)
                            .filter(TableRecord::isKnown)
                            .map(stored -> stored.stale(awaited.reason()))
                            .orElseGet(() -> TableRecord.awaited(awaited.plan(), awaited.reason())));
        }
        for (TablePlan table : scope.tables()) {
            TableRecord followed = isAheadOf(table)
                    ? recordOf(table.name()).orElseThrow()
                    : TableRecord.of(table)
                            .renamedSince(
                                    continues(table)
                                            ? recordOf(table.name())
                                                    .orElseThrow()
                                                    .renamed()
                                            : null);
            String reason = scope.copying().get(table.id());
            next.put(
                    table.name().toString(),
                    reason == null ? followed.in(TableState.CURRENT, "") : followed.in(TableState.COPYING, reason));
        }
        return new ScopeDefinition(next);
    }

    /** Returns its tables that the scope no longer has, nor waits for. */
    public List<TableName> leftBy(Scope scope) {
        Scope wanted = scope.wanted();
        return tables.keySet().stream()
                .map(TableName::parse)
                .filter(name -> !wanted.has(name))
                .toList();
    }

    /** Returns empty if the log can go on for today's plan of the table. A plan that names its copy must be of this one. */
    public Optional<TableRecord.Difference> differenceFrom(TablePlan table) {
        TableRecord stored = tables.get(table.name().toString());
        if (stored == null || !stored.isFollowed()) {
            return Optional.of(new TableRecord.Difference(
                    stored == null || stored.state() == TableState.LEAVING ? NEW_TABLE : stored.reason(), false));
        } else if (!stored.storedName(table.name()).equals(table.storedName())) {
            return Optional.of(new TableRecord.Difference("another table has been given its name", false));
        } else if (table.copy() != 0 && table.copy() != stored.copy()) {
            return Optional.of(new TableRecord.Difference("the pipeline has copied it again", false));
        }
        return stored.differenceFrom(stored.narrow(table));
    }

    /**
     * Returns today's plans as a scope that goes on from here: those that are unchanged as they were then, and the others awaited.
     *
     * @param followsDdl false refuses a table that DDL has changed
     */
    public Scope resume(Scope wanted, boolean followsDdl) {
        List<TablePlan> unchanged = new ArrayList<>();
        List<Scope.Awaited> awaited = new ArrayList<>();
        Map<Long, String> copying = new HashMap<>();
        for (TablePlan table : wanted.wanted().tables()) {
            TableRecord.Difference difference = differenceFrom(table).orElse(null);
            if (difference == null) {
                unchanged.add(table);
                recordOf(table.name())
                        .filter(stored -> stored.state() == TableState.COPYING)
                        .ifPresent(stored -> copying.put(table.id(), stored.reason()));
            } else if (difference.atSource() && !followsDdl) {
                throw schemaChanged(table.name(), difference.reason());
            } else {
                awaited.add(new Scope.Awaited(table, difference.reason()));
            }
        }
        Scope scope = new Scope(wanted.name(), unchanged, awaited, copying).awaitingRelatives();
        return new Scope(
                wanted.name(), scope.tables().stream().map(this::narrow).toList(), scope.awaited(), copying);
    }

    /** Returns the scope as it was then, without the columns that have been added since. Any other difference is refused. */
    public Scope narrow(Scope scope) {
        Scope narrowed = new Scope(
                scope.name(), scope.tables().stream().map(this::narrow).toList());
        requireUnchanged(narrowed);
        return narrowed;
    }

    /** Refuses a scope that differs from this one. */
    public void requireUnchanged(Scope scope) {
        staleTables().forEach((name, reason) -> {
            throw new PenstockException(
                    ErrorCode.NOT_SETTLED,
                    "Cannot go on yet: %s is being copied, because %s. Let the job finish that, and run again."
                            .formatted(name, reason));
        });
        for (TablePlan table : scope.tables()) {
            recordOf(table.name())
                    .orElseThrow(() -> edited("it now lists " + table.name()))
                    .differenceFrom(table)
                    .ifPresent(difference -> {
                        throw difference.atSource()
                                ? schemaChanged(table.name(), difference.reason())
                                : edited(table.name() + ": " + difference.reason());
                    });
        }
        leftBy(scope).forEach(name -> {
            throw edited("it no longer lists " + name);
        });
    }

    public static PenstockException schemaChanged(Object table, String evidence) {
        return SchemaChange.refusal(table, evidence);
    }

    /** Tells people which table is copied, and why. */
    public static String describeCopy(Object table, String reason) {
        return "Copy %s%s, because %s".formatted(table, reason.equals(NEW_TABLE) ? "" : " again", reason);
    }

    public static PenstockException edited(String evidence) {
        return new PenstockException(
                ErrorCode.PIPELINE_CHANGED,
                "Cannot go on: what is asked for has changed since the copy (%s). Undo the edit. A pipeline's job takes an edit of its tables in when it is restarted."
                        .formatted(evidence));
    }

    private static boolean isSameOnTarget(TableName one, TableName other) {
        return one.qualified(TableName.PUBLIC).equals(other.qualified(TableName.PUBLIC));
    }

    private Renaming renamingOf(String table) {
        return recordOf(table).map(TableRecord::renamed).orElseGet(() -> Renaming.none(table));
    }

    private Origins originsByNewNames(String name, TableRecord stored) {
        Origins before = stored.allOrigins(name);
        Map<String, String> columns = new HashMap<>();
        before.columns()
                .forEach((column, origin) -> columns.put(renamingOf(name).nameOf(column), origin));
        return new Origins(before.table(), columns);
    }

    private TablePlan narrow(TablePlan table) {
        return recordOf(table.name())
                .map(stored -> stored.narrow(table)
                        .fromCopy(stored.copy())
                        .withOrigins(stored.origins())
                        .withHistory(stored.history())
                        .withFormerNames(stored.otherNames().former()))
                .orElse(table);
    }
}
