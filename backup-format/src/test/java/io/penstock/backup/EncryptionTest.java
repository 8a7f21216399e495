package io.penstock.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.backup.store.StoreLocation;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptionTest {
    private static final StoreLocation HERE = new StoreLocation(null, "/backups/shop", null, null);
    private static final String KEY = "a key of some length";
    private static final byte[] PLAIN = "{\"filter\":\"region = 'EU'\"}".getBytes(UTF_8);
    private static final byte[] STORED = new Encryption(HERE, KEY).encrypt("claim.json", PLAIN);

    @Test
    void anObjectOfAnySizeComesBackAndStaysWithinItsLimit() {
        Encryption encryption = new Encryption(HERE, KEY);
        Random random = new Random(1);
        for (int size : new int[] {0, 1, 16_327, 16_328, 16_329, 16_384, 1_000_000}) {
            byte[] plain = new byte[size];
            random.nextBytes(plain);
            byte[] stored = encryption.encrypt("a", plain);

            assertThat(stored.length).isLessThanOrEqualTo(encryption.storedLimit(size));
            assertThat(encryption.decrypt("a", stored)).isEqualTo(plain);
        }
    }

    @Test
    void everyChangedByteAndEveryCutIsDamageAndNoWrongKey() {
        for (int at = 0; at < STORED.length; at++) {
            byte[] changed = STORED.clone();
            changed[at] ^= 1;
            for (byte[] damaged : List.of(changed, Arrays.copyOf(STORED, at))) {
                assertThatThrownBy(() -> new Encryption(HERE, KEY).decrypt("claim.json", damaged))
                        .as("byte %d", at)
                        .isInstanceOf(Damage.class);
            }
        }
    }

    @Test
    void anObjectUnderAnotherNameIsDamage() {
        assertThatThrownBy(() -> new Encryption(HERE, KEY).decrypt("progress.json", STORED))
                .isInstanceOf(Damage.class);
    }

    @Test
    void aWrongKeyAMissingOneAndANeedlessOneAreNamed() {
        assertWrongKey("another key of some length", STORED, "encrypted with another key");
        assertWrongKey(null, STORED, "it is encrypted. Give its key");
        assertWrongKey(KEY, PLAIN, "it is not encrypted");
    }

    @Test
    void onceTheKeyHasOpenedOneObjectAStrangerAmongThemIsDamage() {
        Encryption encryption = new Encryption(HERE, KEY);
        encryption.decrypt("claim.json", STORED);

        for (byte[] stranger :
                List.of(PLAIN, new Encryption(HERE, "another key of some length").encrypt("claim.json", PLAIN))) {
            assertThatThrownBy(() -> encryption.decrypt("claim.json", stranger)).isInstanceOf(Damage.class);
        }
    }

    @Test
    void aKeyFileMayBeSavedInAnyWay(@TempDir Path folder) throws IOException {
        for (String saved : List.of(KEY, KEY + "\n", "\uFEFF" + KEY + " \r\n\r\n")) {
            assertThat(EncryptionKey.inFile(Files.writeString(folder.resolve("key"), saved))
                            .read())
                    .isEqualTo(KEY);
        }
        assertThatThrownBy(EncryptionKey.inFile(Files.writeString(folder.resolve("key"), "short\n"))::read)
                .hasMessageContaining("fewer than 16");
        assertThatThrownBy(EncryptionKey.inFile(Files.write(folder.resolve("key"), new byte[] {-1, -2, 0}))::read)
                .hasMessageContaining("text in UTF-8");
        assertThatThrownBy(EncryptionKey.inFile(folder.resolve(KEY))::read)
                .hasMessageContaining("is missing")
                .hasMessageNotContaining(KEY)
                .hasNoCause();
    }

    private static void assertWrongKey(String key, byte[] stored, String words) {
        assertThatThrownBy(() -> new Encryption(HERE, key).decrypt("claim.json", stored))
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        refusal -> assertThat(refusal.sentence())
                                .startsWith("BAD_KEY: ")
                                .contains(words));
    }
}
