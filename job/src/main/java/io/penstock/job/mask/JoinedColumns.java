package io.penstock.job.mask;

import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.admin.ForeignKey;
import io.penstock.sources.engine.admin.LinkCatalog;
import io.penstock.sources.engine.admin.TableKeys;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The groups of columns that hold the same values, by a foreign key or a link. A real value in one of them would give the others away. */
final class JoinedColumns {
    /** A column of any table, in the scope or not. */
    record Place(TableName table, String column) {
        @Override
        public String toString() {
            return column + " of " + table;
        }
    }

    private final Map<Place, Set<Place>> groups = new LinkedHashMap<>();
    private final Set<Place> referredTo = new HashSet<>();

    JoinedColumns(List<TablePlan> tables, LinkCatalog catalog) {
        Map<TableName, TableKeys> keys =
                catalog.keys(tables.stream().map(TablePlan::name).toList());
        for (TablePlan table : tables) {
            for (ForeignKey key :
                    keys.getOrDefault(table.name(), TableKeys.NONE).foreignKeys()) {
                for (int index = 0; index < key.columns().size(); index++) {
                    Place parent = new Place(key.parent(), key.parentColumns().get(index));
                    referredTo.add(parent);
                    join(new Place(key.child(), key.columns().get(index)), parent);
                }
            }
            Membership membership = table.membership();
            for (Link link :
                    membership == null ? List.<Link>of() : membership.family().into(table.name())) {
                link.pairs()
                        .forEach(pair -> join(
                                new Place(link.from(), pair.from().column().name()),
                                new Place(link.to(), pair.to().column().name())));
            }
        }
    }

    /** Returns each group once, and none that has a single column. */
    List<Set<Place>> groups() {
        return groups.entrySet().stream()
                .filter(group -> group.getValue().iterator().next().equals(group.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The group includes the column itself. */
    Set<Place> groupOf(Place column) {
        return groups.getOrDefault(column, Set.of(column));
    }

    boolean isReferredTo(Place column) {
        return referredTo.contains(column);
    }

    private void join(Place one, Place other) {
        Set<Place> kept = groups.computeIfAbsent(other, first -> new LinkedHashSet<>(Set.of(first)));
        if (!kept.contains(one)) {
            for (Place place : groupOf(one)) {
                kept.add(place);
                groups.put(place, kept);
            }
        }
    }
}
