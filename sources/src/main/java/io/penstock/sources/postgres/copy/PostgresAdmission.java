package io.penstock.sources.postgres.copy;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.access.Endpoint;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.postgres.catalog.CatalogComparison;
import io.penstock.sources.postgres.catalog.CatalogFacts;
import io.penstock.sources.postgres.catalog.CatalogFacts.Kind;
import io.penstock.sources.postgres.catalog.CatalogFacts.Subject;
import io.penstock.sources.postgres.catalog.Publication;
import io.penstock.sources.postgres.position.OpenTransactions;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.table.TableColumns;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Adds the awaited tables to the publication, and waits for the transactions that this does not reach.
 *
 * @param facts on those tables, from before the earliest position, so that every later change to them is noticed
 */
public record PostgresAdmission(
        Endpoint endpoint, String publication, SortedMap<Subject, String> facts, Position earliest)
        implements Admission {
    private static final String LOCK_PATIENCE = "'300ms'";
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    public static PostgresAdmission begin(Session session, String ownName, Scope scope) throws SQLException {
        Publication publication = new Publication(session, ownName);
        publication.follow(scope.wanted());
        Scope awaited = new Scope(
                scope.name(), scope.awaited().stream().map(Scope.Awaited::plan).toList());
        SortedMap<Subject, String> facts =
                CatalogFacts.parse(CatalogFacts.firstNotes(session, awaited, publication.name()));
        if (!scope.isWhole()) {
            // The owner may have changed it meanwhile, and a table may have been replaced.
            publication.toAdd(scope.wanted()).forEach(table -> {
                throw ScopeDefinition.schemaChanged(table.name(), "it was replaced");
            });
            OpenTransactions.await(session);
            publication.refreshStreams(awaited);
        }
        return new PostgresAdmission(session.endpoint(), publication.name(), facts, PostgresPosition.now(session));
    }

    @Override
    public Optional<String> joinAt(LogStart reached, List<TablePlan> tables) {
        if (tables.isEmpty()) {
            return Optional.of(reached.notes());
        }
        Scope joining = new Scope("", tables);
        SortedMap<Subject, String> joined = CatalogFacts.parse(reached.notes());
        joined.keySet().removeIf(subject -> joining.has(subject.table()));
        try (Session session = SearchPath.pin(PostgresConnector.readOnly(endpoint))) {
            try {
                session.set("lock_timeout", LOCK_PATIENCE);
                SortedMap<Subject, String> admitted = new TreeMap<>(facts);
                admitted.keySet().removeIf(subject -> !joining.has(subject.table()));
                joined.putAll(new CatalogComparison(session, joining, publication, admitted).today());
                TableColumns.requireAsPlanned(session, joining);
            } catch (SQLException e) {
                if (PostgresErrors.is(e, LOCK_NOT_AVAILABLE)) {
                    return Optional.empty();
                }
                throw session.failure("read the catalog", e);
            }
        }
        // The log was not watched for the first use of a new partition, so each may have rows.
        joined.keySet().removeIf(subject -> subject.kind() == Kind.UNUSED && joining.has(subject.table()));
        return Optional.of(CatalogFacts.format(joined));
    }
}
