package io.penstock.sources.postgres.catalog;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.model.codec.Digest;
import io.penstock.model.filter.Filter;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.postgres.filter.FilterFunctions;
import io.penstock.sources.postgres.filter.FilterSettings;
import io.penstock.sources.postgres.filter.FunctionBody;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What each filter means today, as a digest of the functions and settings that it rests on. */
final class FilterFacts {
    private final Session session;
    // Many tables and scopes tend to have filters that differ only in their constants.
    private final Map<Filter.Basis, String> byBasis = new HashMap<>();
    private final Map<List<Filter.Call>, FilterFunctions> functionsByCalls = new HashMap<>();
    private final FilterSettings settings;

    private FilterFacts(Session session) {
        this.session = session;
        this.settings = new FilterSettings(session);
    }

    /** Each value is the digest of a filter's meaning, a space, and a digest of the versions of those functions' catalog rows. */
    static Map<CatalogFacts.Subject, String> read(Session session, Scope scope) throws SQLException {
        FilterFacts reader = new FilterFacts(session);
        Map<CatalogFacts.Subject, String> facts = new HashMap<>();
        for (TablePlan table : scope.tables()) {
            for (Filter.Basis basis : table.filterBases()) {

                facts.put(
                        new CatalogFacts.Subject(CatalogFacts.Kind.FILTER, table.id(), Digest.of(List.of(basis.sql()))),
                        reader.factOf(basis));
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

    private String factOf(Filter.Basis basis) throws SQLException {
        if (!byBasis.containsKey(basis)) {
            if (!functionsByCalls.containsKey(basis.calls())) {
                functionsByCalls.put(basis.calls(), new FilterFunctions(session, basis));
            }
            byBasis.put(basis, digest(basis, requireNonNull(functionsByCalls.get(basis.calls()))));
        }
        return requireNonNull(byBasis.get(basis));
    }

    private String digest(Filter.Basis basis, FilterFunctions functions) throws SQLException {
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
                        settings.statesFor(words).stream())
                .flatMap(some -> some)
                .toList();
        return Digest.hex(meaning) + " " + Digest.hex(functions.versions());
    }
}
