package io.penstock.backup.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreLocationTest {
    private static final Path BASE = Path.of("/pipelines/shop");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            backups/                                   | /pipelines/shop/backups
            ../backups                                 | /pipelines/backups
            /var/backups                               | /var/backups
            file:///var/my%20old backups/              | /var/my old backups
            s3://bucket                                | s3://bucket
            s3://bucket/?region=eu-west-1              | s3://bucket
            S3://bucket/a/b@c/?endpoint=http://s3:9000 | s3://bucket/a/b@c
            """)
    void printsWhatAKeyCanFollow(String text, String printed) {
        assertThat(StoreLocation.parse(text, BASE)).hasToString(printed);
    }

    @Test
    void readsTheEndpointAndTheRegion() {
        assertThat(StoreLocation.parse("s3://bucket/a/b?endpoint=http://127.0.0.1:9000/&region=us-east-1", BASE))
                .isEqualTo(new StoreLocation("bucket", "a/b", URI.create("http://127.0.0.1:9000"), "us-east-1"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' '                                           | it is empty
            gs://me:hunter2@bucket                        | the scheme gs is unknown
            file://me:hunter2@host/a                      | write file:///path
            s3:bucket                                     | names no valid bucket
            s3:/bucket                                    | names no valid bucket
            s3:///a                                       | names no valid bucket
            s3://127.0.0.1:9000/bucket                    | add ?endpoint=
            s3://bucket/a/../b                            | its prefix has
            s3://bucket//a                                | its prefix has
            s3://me:hunter2@bucket/a                      | holds credentials
            s3://me:hunter2/x?y@bucket/a                  | holds credentials
            s3://bucket?secretKey=hunter2                 | holds credentials
            s3://bucket?endpoint=http://me:hunter2@host   | holds credentials
            s3://bucket?endpoint=http://me:hunter2 @host  | not an HTTP URL
            s3://bucket?endpoint=host:9000                | not an HTTP URL
            s3://bucket?hunter2                           | has no value
            s3://bucket?regoin=hunter2                    | the parameter regoin is unknown
            s3://bucket?region=a&region=b                 | given twice
            s3://bucket?region=                           | not a region's name
            """)
    void refusesWithoutRepeatingASecret(String text, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StoreLocation.parse(text, BASE))
                .withMessageContaining(reason)
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }
}
