package io.penstock.tests.stored;

import io.penstock.tests.servers.Servers;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MysqlStoredStateTest extends StoredStateSuite {
    @Override
    Site openSite() {
        return new MysqlSite();
    }

    @Override
    TestDatabase newTarget() {
        return MysqlDatabase.target(Servers.sharedMysqlProper());
    }

    @Test
    @Tag("long")
    void oneScopeFromASavepoint(@TempDir Path folder) {
        assertResumes(Fixture.ONE_SCOPE_SAVEPOINT, folder);
    }

    @Test
    void oneScopeFromACheckpoint(@TempDir Path folder) {
        assertResumes(Fixture.ONE_SCOPE_CHECKPOINT, folder);
    }

    @Test
    void scopesFromASavepoint(@TempDir Path folder) {
        assertResumes(Fixture.SCOPES_SAVEPOINT, folder);
    }

    @Test
    @Tag("long")
    void scopesFromACheckpoint(@TempDir Path folder) {
        assertResumes(Fixture.SCOPES_CHECKPOINT, folder);
    }

    @Test
    @Tag("long")
    void sqlAndADataStream(@TempDir Path folder) throws Exception {
        assertChangelogsResume(folder);
    }
}
