package io.penstock.dialects.postgres.structure;

import io.penstock.dialects.postgres.structure.CatalogEntry.Address;
import io.penstock.dialects.postgres.structure.GivenTables.Table;
import io.penstock.model.table.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What code uses when it runs: what the server knows it to rest on, and what the texts of functions name, at any remove. */
final class Reach {
    private final GivenTables tables;
    private final Dependencies dependencies;
    private final Map<Address, CatalogEntry> objects;
    private final Map<String, List<Table>> tablesByName;
    private final Map<String, List<CatalogEntry>> codeByName;
    private final Map<Address, Direct> known = new HashMap<>();

    /** What one object uses by itself. The words are those of its text. */
    private record Direct(Map<Table, Set<String>> columns, List<CatalogEntry> code, Set<String> words) {}

    Reach(GivenTables tables, Dependencies dependencies, Map<Address, CatalogEntry> objects) {
        this.tables = tables;
        this.dependencies = dependencies;
        this.objects = objects;
        this.tablesByName = tables.all().stream()
                .collect(Collectors.groupingBy(table -> table.name().name()));
        this.codeByName = objects.values().stream()
                .filter(object -> object.isRoutine() || object.isView())
                .collect(Collectors.groupingBy(CatalogEntry::ownName));
    }

    /** Returns the object itself, and the functions and views that it runs. */
    Collection<CatalogEntry> code(CatalogEntry object) {
        Set<CatalogEntry> all = new LinkedHashSet<>();
        Deque<CatalogEntry> open = new ArrayDeque<>(List.of(object));
        while (!open.isEmpty()) {
            CatalogEntry next = open.pop();
            if (all.add(next)) {
                open.addAll(direct(next).code());
            }
        }
        return all;
    }

    /** Returns the tables that it reads or writes, each with the columns that it names. */
    Map<Table, Set<String>> columns(CatalogEntry object) {
        Map<Table, Set<String>> all = new LinkedHashMap<>();
        Table home = object.kind().equals("trigger") ? tables.at(object.home()) : null;
        for (CatalogEntry code : code(object)) {
            direct(code).columns().forEach((table, columns) -> of(all, table).addAll(columns));
            if (home != null) {
                home.columns().stream().filter(direct(code).words()::contains).forEach(of(all, home)::add);
            }
        }
        return all;
    }

    private Direct direct(CatalogEntry object) {
        return known.computeIfAbsent(object.address(), any -> {
            BodyText text = new BodyText(object.body());
            Direct direct = new Direct(new LinkedHashMap<>(), new ArrayList<>(), text.words());
            for (Dependencies.Use use : dependencies.of(object.address())) {
                Table table = tables.at(use.address());
                CatalogEntry used = objects.get(use.address());
                if (table != null) {
                    of(direct.columns(), table).addAll(use.column().isEmpty() ? List.of() : List.of(use.column()));
                } else if (used != null && (used.isRoutine() || used.isView())) {
                    direct.code().add(used);
                }
            }
            for (TableName name : text.tables()) {
                for (Table table : tablesCalled(name)) {
                    table.columns().stream().filter(direct.words()::contains).forEach(of(direct.columns(), table)::add);
                }
                codeCalled(name).stream().filter(CatalogEntry::isView).forEach(direct.code()::add);
            }
            text.calls()
                    .forEach(name -> codeCalled(name).stream()
                            .filter(CatalogEntry::isRoutine)
                            .forEach(direct.code()::add));
            return direct;
        });
    }

    /** A name without a schema is taken for one of the given tables if it can be. */
    private List<Table> tablesCalled(TableName name) {
        List<Table> all = tablesByName.getOrDefault(name.name(), List.of()).stream()
                .filter(table -> name.schema().isEmpty() || table.name().equals(name))
                .toList();
        List<Table> given = all.stream().filter(table -> table.plan() != null).toList();
        return given.isEmpty() ? all : given;
    }

    private List<CatalogEntry> codeCalled(TableName name) {
        return codeByName.getOrDefault(name.name(), List.of()).stream()
                .filter(code -> name.schema().isEmpty()
                        || BodyText.namesIn(code.name()).get(0).equals(name.schema()))
                .toList();
    }

    private static Set<String> of(Map<Table, Set<String>> columns, Table table) {
        return columns.computeIfAbsent(table, any -> new TreeSet<>());
    }
}
