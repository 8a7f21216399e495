package io.penstock.tests.stored;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.PostgresDatabase;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresStoredStateTest extends StoredStateSuite {
    @Override
    Site openSite() {
        return PostgresSite.stored();
    }

    @Override
    TestDatabase newTarget() {
        return PostgresDatabase.target(Servers.sharedPostgres());
    }

    @Test
    void oneScopeFromASavepoint(@TempDir Path folder) {
        assertResumes(Fixture.ONE_SCOPE_SAVEPOINT, folder);
    }

    @Test
    void oneScopeFromACheckpoint(@TempDir Path folder) {
        assertResumes(Fixture.ONE_SCOPE_CHECKPOINT, folder);
    }

    @Test
    @Tag("long")
    void scopesFromASavepoint(@TempDir Path folder) {
        assertResumes(Fixture.SCOPES_SAVEPOINT, folder);
    }

    @Test
    void scopesFromACheckpoint(@TempDir Path folder) {
        assertResumes(Fixture.SCOPES_CHECKPOINT, folder);
    }

    @Test
    void fromTheMiddleOfAFirstCopy(@TempDir Path folder) {
        assertResumes(Fixture.FIRST_COPY, folder);
    }

    @Test
    void sqlAndADataStream(@TempDir Path folder) throws Exception {
        assertChangelogsResume(folder);
    }
}
