package io.penstock.backup.signing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.error.PenstockException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SigningKeyTest {
    // RFC 8032, section 7.1, test 2. Each key follows its DER header.
    private static final String PRIVATE = base64(
            "302e020100300506032b657004220420" + "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb");
    private static final String PUBLIC =
            base64("302a300506032b6570032100" + "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c");
    private static final byte[] MESSAGE = {0x72};
    private static final String SIGNATURE_HEX = "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
            + "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00";
    private static final String SIGNATURE = base64(SIGNATURE_HEX);

    private final VerifyingKey verifying = VerifyingKey.parse(pem("PUBLIC KEY", PUBLIC), "key.pub");

    @Test
    void agreesWithTheRfc() {
        SigningKey signing = SigningKey.parse(pem("PRIVATE KEY", PRIVATE), "key.pem");

        assertThat(signing.sign(MESSAGE)).isEqualTo(SIGNATURE);
        assertThat(signing.verifyingKey()).isEqualTo(verifying);
        assertThat(verifying.verifies(MESSAGE, SIGNATURE)).isTrue();
        assertThat(verifying.id()).isEqualTo("39f713d0a644253f");
    }

    @Test
    void aWrongOrMalformedSignatureDoesNotVerify() {
        assertThat(verifying.verifies(new byte[] {0x73}, SIGNATURE)).isFalse();
        assertThat(List.of("", "not Base64!", "AAAA", base64(SIGNATURE_HEX + "00"), base64("ff".repeat(64))))
                .noneMatch(signature -> verifying.verifies(MESSAGE, signature));
    }

    @Test
    void readsKeysAsEditorsAndVariablesLeaveThem() {
        String pem = pem("PRIVATE KEY", PRIVATE);
        for (String text : List.of(
                "\uFEFF" + pem.replace("\n", "\r\n"), pem.replace("\n", "\\n"), pem.replace('\n', ' '), PRIVATE)) {
            assertThat(SigningKey.parse(text, "KEY").sign(MESSAGE)).isEqualTo(SIGNATURE);
        }
        assertThat(VerifyingKey.parse("\uFEFF" + PUBLIC + "\r\n", "KEY")).isEqualTo(verifying);
    }

    @Test
    void aVerifyingKeyTravelsInAJob() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(verifying);
        }
        VerifyingKey copy =
                (VerifyingKey) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

        assertThat(copy.verifies(MESSAGE, SIGNATURE)).isTrue();
    }

    @Test
    void saysWhichHalfItWasGiven() {
        assertRefused(() -> SigningKey.parse(pem("PUBLIC KEY", PUBLIC), "KEY"), "it is a public key");
        assertRefused(() -> SigningKey.parse(PUBLIC, "KEY"), "it is a public key");
        assertRefused(() -> VerifyingKey.parse(pem("PRIVATE KEY", PRIVATE), "KEY"), "it is a private key");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC", "Ed448", "X25519"})
    void namesAnotherAlgorithm(String algorithm) throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        Base64.Encoder encoder = Base64.getMimeEncoder();
        String evidence = "its algorithm is " + algorithm + ", not Ed25519";

        assertRefused(
                () -> SigningKey.parse(encoder.encodeToString(pair.getPrivate().getEncoded()), "KEY"), evidence);
        assertRefused(
                () -> VerifyingKey.parse(encoder.encodeToString(pair.getPublic().getEncoded()), "KEY"), evidence);
    }

    @Test
    void refusesWhatIsNoKey() {
        assertRefused(() -> SigningKey.parse(" \n", "KEY"), "it is empty");
        assertRefused(() -> SigningKey.parse(PRIVATE.substring(0, 40), "KEY"), "it is damaged");
        assertRefused(() -> SigningKey.parse("./key.pem", "KEY"), "neither whole PEM nor Base64");
        assertRefused(() -> SigningKey.parse(pem("ENCRYPTED PRIVATE KEY", PRIVATE), "KEY"), "passphrase");
        assertRefused(() -> SigningKey.parse(pem("OPENSSH PRIVATE KEY", PRIVATE), "KEY"), "OpenSSH");
        assertRefused(
                () -> VerifyingKey.parse(base64("302a300506032b6570032100" + "ff".repeat(32)), "KEY"), "it is damaged");
    }

    private static void assertRefused(ThrowingCallable call, String evidence) {
        assertThatThrownBy(call)
                .hasNoCause()
                .isInstanceOfSatisfying(
                        PenstockException.class,
                        failure -> assertThat(failure.sentence())
                                .startsWith("BAD_KEY: Cannot read")
                                .contains(" in KEY: ", evidence)
                                .doesNotContain(PRIVATE.substring(24, 40)));
    }

    private static String pem(String label, String body) {
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }

    private static String base64(String hex) {
        return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex));
    }
}
