package io.penstock.sources.postgres;

import io.penstock.dialects.Session;
import io.penstock.model.Digest;
import io.penstock.model.filter.Filter;
import io.penstock.model.table.Scope;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What each filter means today, as a digest of the functions and settings that it rests on. */
final class FilterFacts {
    private FilterFacts() {}

    /** Each value is that digest, a space, and a digest of the versions of those functions' catalog rows. */
    static Map<CatalogFacts.Subject, String> read(Session session, Scope scope) throws SQLException {
        Map<Filter.Basis, String> byBasis = new HashMap<>();
        Map<CatalogFacts.Subject, String> facts = new HashMap<>();
        for (TablePlan table : scope.tables()) {
            for (Filter.Basis basis : table.filterBases()) {
                if (!byBasis.containsKey(basis)) {
                    byBasis.put(basis, read(session, basis));
                }
                facts.put(
                        new CatalogFacts.Subject(CatalogFacts.Kind.FILTER, table.id(), Digest.of(List.of(basis.sql()))),
                        byBasis.get(basis));
            }
        }
        return facts;
    }

    /**
     * Nobody looks while a table is copied, so the versions are kept until the first look: they show a function that was replaced and
     * put back meanwhile. From then on, a migration may make a function again as it was.
     */
    static String withoutVersions(String fact) {
        return fact.split(" ", -1)[0];
    }

    private static String read(Session session, Filter.Basis basis) throws SQLException {
        FilterFunctions functions = new FilterFunctions(session, basis);
        List<String> words = Stream.of(
                        basis.calls().stream().map(Filter.Call::name),
                        new FunctionBody(basis.sql()).words(),
                        functions.words())
                .flatMap(some -> some)
                .distinct()
                .toList();
        List<String> meaning = Stream.of(
                        basis.calls().stream().map(FilterFunctions::describe),
                        functions.definitions(),
                        FilterSettings.statesFor(session, words).stream())
                .flatMap(some -> some)
                .toList();
        return Digest.hex(meaning) + " " + Digest.hex(functions.versions());
    }
}
