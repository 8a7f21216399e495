package io.penstock.sources.postgres.catalog;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.access.Endpoint;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.CatalogCheck;
import io.penstock.model.scope.Scope;
import java.util.SortedMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks on a connection of its own, which it does not keep: a window seldom closes, and every scope has its own backup. */
public record PostgresCatalogCheck(Endpoint endpoint, String objectName) implements CatalogCheck {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresCatalogCheck.class);

    @Override
    public boolean isClean(Scope scope, String notes) {
        try (Session session = SearchPath.pin(PostgresConnector.readOnly(endpoint))) {
            SortedMap<CatalogFacts.Subject, String> facts = CatalogFacts.parse(notes, scope.followed());
            String publication = new Publication(session, objectName).name();
            return session
                    .call(
                            "read the catalog",
                            () -> new CatalogComparison(session, scope.followed(), publication, facts).today())
                    .keySet()
                    .stream()
                    .noneMatch(subject -> subject.kind() == CatalogFacts.Kind.UNEXPLAINED);
        } catch (PenstockException e) {
            LOG.info("The last commits of {} are no restore points: {}", scope.name(), e.getMessage());
            return false;
        }
    }
}
