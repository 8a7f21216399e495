package io.penstock.tests.faults;

import static io.penstock.tests.masks.Markers.PLANTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.masks.Markers;
import io.penstock.tests.servers.S3Server;
import io.penstock.tests.support.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Looks for the real values of {@link People}, and for the masking key, in every byte that a campaign has left. */
record MarkerSearch(Stage stage, String output) {
    private static final String OF_A_MASKED_VALUE = "@example.com";

    /** Each search is also made for something that must be there, so that it is known to see. */
    void requireNone() {
        TestDatabase target = stage.targets.get("EU");
        target.execute("CHECKPOINT");
        // The server's log lies beside its data.
        Path server = Path.of(target.value("SHOW data_directory")).getParent();
        for (Path place : List.of(server, downloadBackup())) {
            assertThat(Markers.filesWith(OF_A_MASKED_VALUE, place)).isNotEmpty();
            assertThat(Markers.filesWith(PLANTED, place)).isEmpty();
            assertThat(Markers.filesWith(People.KEY, place)).isEmpty();
        }
        Predicate<Path> isLog = file -> file.getFileName().toString().contains(".log");
        assertThat(Markers.filesWith("checkpoint", stage.folder)).anyMatch(isLog);
        assertThat(Markers.filesWith(PLANTED, stage.folder)).noneMatch(isLog);
        assertThat(Markers.filesWith(People.KEY, stage.folder)).containsExactly(stage.file);
        assertThat(output).contains("live").doesNotContainIgnoringCase(PLANTED);
    }

    private Path downloadBackup() {
        Path folder = stage.folder.resolve("downloaded");
        String prefix = URI.create(stage.backup).getPath().substring(1);
        try (S3Client client = stage.store.newAdminClient()) {
            Files.createDirectory(folder);
            for (S3Object object : client.listObjectsV2Paginator(
                            list -> list.bucket(S3Server.BUCKET).prefix(prefix))
                    .contents()) {
                client.getObject(
                        get -> get.bucket(S3Server.BUCKET).key(object.key()),
                        folder.resolve(object.key().replace('/', '_')));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return folder;
    }
}
