package io.penstock.functions.mask;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.access.Password;
import io.penstock.model.mask.ColumnMask;
import io.penstock.model.mask.Folding;
import io.penstock.model.mask.JsonPath;
import io.penstock.model.mask.Mask;
import io.penstock.model.mask.Mask.Kind;
import io.penstock.model.mask.MaskMemory;
import io.penstock.model.mask.TableMasks;
import io.penstock.model.mask.ValueForm;
import io.penstock.model.mask.ValueForm.Family;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.row.ValueKind;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.Scopes;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.table.Column;
import io.penstock.model.table.Concealment;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaskerTest {
    private static final Password KEY = Password.of("key", "a key for the tests alone");
    private static final ValueForm TEXT = ValueForm.of(Family.TEXT);

    /** Targets and backups hold these, so a release that changes one breaks their joins. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HASH       | TEXT    | sk_live_0123456789abcdefghij           | qkrkzehmahcxmompgtkoegkdotpu
            HASH       | TEXT    | Ab-12                                  | Vs-78
            HASH       | INTEGER | 4711                                   | 6517
            HASH       | DECIMAL | -1234.50                               | -9673.90
            HASH       | UUID    | 123e4567-e89b-42d3-a456-426614174000   | 9f0bf003-0d23-4a8b-a43a-19a004b57376
            HASH       | BYTES   | \\x00ff10                              | \\x3319f4
            HASH       | ADDRESS | 192.0.2.7/24                           | 99.222.230.192/24
            HASH       | ADDRESS | 2001:db8::1                            | dd61:39bc:3963:e532:e660:f4b5:4dac:5003
            EMAIL      | TEXT    | Ada@corp.example                       | akuaMGPsSdpcApoUQR@example.com
            NAME       | TEXT    | Ada Lovelace                           | Dalobis Halobus
            SCRAMBLE   | TEXT    | +49 (30) 555-0199                      | +64 (68) 466-6346
            SCRAMBLE   | TEXT    | Größe 山田 Жук                          | Vbïùu 畀倩 Зсв
            SHIFT_DATE | DATE    | 1990-05-17 08:30:00+00                 | 1990-06-23 08:30:00+00
            """)
    void masksNeverChange(Kind kind, Family family, String real, String masked) {
        assertThat(mask(kind, ValueForm.of(family)).apply(real)).isEqualTo(masked);
    }

    @ParameterizedTest
    @EnumSource(names = {"HASH", "SCRAMBLE", "EMAIL"})
    void shortTextsStayApartAndKeepTheirCaseBlindEquality(Kind kind) {
        UnaryOperator<String> mask = mask(kind, TEXT);
        List<String> letters = List.of("a", "A", "b", "B", "z", "7", "-", " ", "é", "É", "ж", "山");
        List<String> texts = new ArrayList<>(letters);
        for (int length = 1; length < 3; length++) {
            List.copyOf(texts).forEach(text -> letters.forEach(letter -> texts.add(text + letter)));
        }
        Set<String> distinct = new HashSet<>(texts);

        assertThat(distinct.stream().map(mask).distinct()).hasSameSizeAs(distinct);
        assertThat(distinct)
                .allSatisfy(text -> assertThat(mask.apply(text.replace('A', 'a').replace('B', 'b')))
                        .isEqualToIgnoringCase(mask.apply(text)));
    }

    @Test
    void everyPatternOfCapitalsGetsAnAddressOfItsOwn() {
        UnaryOperator<String> mask = mask(Kind.EMAIL, TEXT);

        assertThat(IntStream.range(0, 1 << 10)
                        .mapToObj(bits -> IntStream.range(0, 10)
                                .mapToObj(place -> (bits >> place & 1) == 0 ? "a" : "A")
                                .collect(joining("", "", "@corp.example")))
                        .map(mask)
                        .distinct())
                .hasSize(1 << 10)
                .allMatch(address -> address.matches("[a-zA-Z]{18}@example\\.com"));
    }

    @Test
    void aScrambledTextKeepsItsShape() {
        Random random = new Random(22);
        UnaryOperator<String> mask = mask(Kind.SCRAMBLE, TEXT);
        UnaryOperator<String> shape = text -> text.replaceAll("\\p{Ll}", "a")
                .replaceAll("\\p{Lu}", "A")
                .replaceAll("\\d", "0")
                .replaceAll("\\p{IsHan}", "山");
        int[] characters = "abcXYZ0189 .,-@éÖжЯ田🙂".codePoints().toArray();
        for (int round = 0; round < 300; round++) {
            String text = "x"
                    + new String(
                            random.ints(round, 0, characters.length)
                                    .map(at -> characters[at])
                                    .toArray(),
                            0,
                            round);

            String masked = mask.apply(text);

            assertThat(masked).isNotEqualTo(text);
            assertThat(shape.apply(masked)).isEqualTo(shape.apply(text));
            assertThat(masked.getBytes(UTF_8)).hasSameSizeAs(text.getBytes(UTF_8));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HASH", "SCRAMBLE", "EMAIL", "NAME"})
    void aTextFitsItsColumnAndIsPaddedAsItsValueWas(Kind kind) {
        String masked = mask(kind, new ValueForm(Family.TEXT, 14, true)).apply("Ada Lovelace  ");

        assertThat(masked).hasSize(14);
        assertThat(masked.strip())
                .isEqualTo(mask(kind, new ValueForm(Family.TEXT, 14, false)).apply("Ada Lovelace"));
    }

    @Test
    void integersStayApartAndWithinEveryTypeThatHoldsThem() {
        UnaryOperator<String> mask = mask(Kind.HASH, ValueForm.of(Family.INTEGER));
        Set<String> seen = new HashSet<>();
        Stream.concat(
                        IntStream.rangeClosed(-33_000, 33_000).mapToObj(BigInteger::valueOf),
                        IntStream.range(16, 130)
                                .boxed()
                                .flatMap(bits -> Stream.of(
                                        BigInteger.TWO.pow(bits),
                                        BigInteger.TWO.pow(bits).negate()))
                                .flatMap(limit -> Stream.of(limit, limit.subtract(BigInteger.ONE))))
                .forEach(real -> {
                    BigInteger masked = new BigInteger(mask.apply(real.toString()));
                    assertThat(seen.add(masked.toString())).isTrue();
                    assertThat(masked.equals(real)).isEqualTo(real.signum() == 0);
                    assertThat(masked.toString().length())
                            .isEqualTo(real.toString().length());
                    for (int bits : List.of(7, 8, 15, 16, 23, 24, 31, 32, 63, 64)) {
                        assertThat(masked.bitLength() <= bits).isEqualTo(real.bitLength() <= bits);
                    }
                });
    }

    @Test
    void equalNumbersStayEqual() {
        UnaryOperator<String> mask = mask(Kind.HASH, ValueForm.of(Family.DECIMAL));

        assertThat(mask.apply("12.500")).isEqualTo(mask.apply("12.5") + "00");
        assertThat(mask.apply("12.0"))
                .isEqualTo(mask(Kind.HASH, ValueForm.of(Family.INTEGER)).apply("12") + ".0");
    }

    @ParameterizedTest
    @ValueSource(ints = {1970, 2023, 2024, 2038})
    void theDaysOfAYearChangePlacesWithinTheRangeOfEachType(int year) {
        UnaryOperator<String> mask = mask(Kind.SHIFT_DATE, ValueForm.of(Family.DATE));
        List<LocalDate> limits = List.of(LocalDate.of(1970, 1, 1), LocalDate.of(2038, 1, 19));
        List<LocalDate> days = LocalDate.of(year, 1, 1)
                .datesUntil(LocalDate.of(year + 1, 1, 1))
                .toList();
        Function<LocalDate, LocalDate> shifted = day -> LocalDate.parse(mask.apply(day.toString()));

        assertThat(days.stream().map(shifted)).containsExactlyInAnyOrderElementsOf(days);
        assertThat(days).allSatisfy(day -> {
            assertThat(shifted.apply(day).equals(day)).isEqualTo(limits.contains(day));
            limits.forEach(
                    limit -> assertThat(shifted.apply(day).isBefore(limit)).isEqualTo(day.isBefore(limit)));
        });
        assertThat(Stream.of("0000-00-00", "infinity"))
                .allMatch(none -> mask.apply(none).equals(none));
    }

    @Test
    void pathsMaskWhatTheyNameWhateverShapeADocumentHas() {
        Mask paths = new Mask(
                Kind.PATHS,
                "",
                List.of(
                        at("$.who.mail", Mask.of(Kind.EMAIL)),
                        at("$.phones[*]", Mask.of(Kind.SCRAMBLE)),
                        at("$.home", Mask.of(Kind.SET_NULL)),
                        at("$.\"the rest\"", Mask.constant("x")),
                        at("$.\"the rest\".land", Mask.of(Kind.KEEP))));
        UnaryOperator<String> mask = mask(new ColumnMask(paths, TEXT, Folding.NONE));
        String mail = mask(Kind.EMAIL, TEXT).apply("a@b.c");
        String phone = mask(Kind.SCRAMBLE, TEXT).apply("555-01");

        assertThat(mask.apply("""
                {"who":[{"mail":"a@b.c","n":1.50},{"mail":null}],"phones":"555-01","home":{"a":1},"the rest":{"city":"B","land":"DE"}}""")).isEqualTo("""
                {"who": [{"mail": "%s", "n": 1.50}, {"mail": null}], "phones": "%s", "home": null, "the rest": {"city": "x", "land": "DE"}}""".formatted(mail, phone));
        assertThat(mask.apply("{\"w\\u0068o\":{\"mail\":[\"a@b.c\"]},\"phones\":[[\"555-01\"]]}"))
                .isEqualTo("{\"who\": {\"mail\": [\"%s\"]}, \"phones\": [[\"%s\"]]}".formatted(mail, phone));
        assertThat(mask.apply("{\"who\": {\"mail\": \"secret\"")).doesNotContain("secret");
        assertThat(mask.apply("\"{\\\"home\\\": \\\"secret\\\"}\"")).doesNotContain("secret");
        assertThat(mask.apply("4111111111111111")).hasSize(16).isNotEqualTo("4111111111111111");
        assertThat(mask.apply("{\"who\": [\"secret\"], \"what\": \"plain\"}"))
                .doesNotContain("secret")
                .contains("plain");
    }

    @ParameterizedTest
    @CsvSource({
        "$.a.b, true",
        "$.*.b, true",
        "$.a[1].b, true",
        "$.c[*], true",
        "$.a[0].b, false",
        "$.A.b, false",
        "$.c.d, false"
    })
    void aDocumentShowsWhetherAPathFindsAnything(String path, boolean finds) {
        assertThat(PathProgress.reachesAny(
                        at(path, Mask.of(Kind.HASH)), "{\"x\": {\"y\": [1]}, \"a\": [{}, {\"b\": null}], \"c\": 1}"))
                .isEqualTo(finds);
    }

    @Test
    void nullAndAbsentCellsStay() {
        TablePlan table = plan(new ColumnMask(Mask.constant("x"), TEXT, Folding.NONE), KEY);
        Masker masker = new Masker(KEY);

        assertThat(masker.row(table, new Row(new byte[][] {Row.NULL})).isNull(0))
                .isTrue();
        assertThat(masker.row(table, new Row(new byte[][] {Row.ABSENT})).isAbsent(0))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"INTEGER, -70000, true", "UUID, 123e4567-e89b-42d3-a456-426614174000, true", "TEXT, ada, false"})
    void aKeyIsRevealedOnlyByItsMaskingKey(Family family, String value, boolean reversible) {
        TablePlan table = plan(new ColumnMask(Mask.of(Kind.HASH), ValueForm.of(family), Folding.NONE), KEY);
        Masker masker = new Masker(KEY);
        RowKey real = keyOf(table, value);
        RowKey sealed = masker.seal(table, real);
        Password other = Password.of("key", "another");

        assertThat(masker.reveal(table, masker.key(table, real)))
                .isEqualTo(Optional.of(real).filter(any -> reversible));
        assertThat(masker.reveal(table, sealed)).contains(real);
        assertThat(new Masker(other).reveal(plan(table.concealment().maskOf("value"), other), sealed))
                .isEmpty();
        assertThatThrownBy(() -> new Masker(other).key(table, real)).hasMessageContaining("not the one");
    }

    @Test
    void theDeleteOfAKeysOldSpellingSparesItsNewOne() {
        TablePlan plain =
                plan(new ColumnMask(Mask.of(Kind.HASH), TEXT, new Folding(true, Map.of((int) 'é', "e"))), KEY);
        Link.Side side = new Link.Side(plain.source().columns().get(0));
        Link own = new Link(
                Link.Kind.FOLLOWS,
                plain.name(),
                plain.name(),
                List.of(new Link.Pair(side, side, Link.Form.BYTES)),
                false,
                true);
        TablePlan table = plain.linked(new Membership(
                io.penstock.model.table.Family.byTable(List.of(own)).get(plain.name()), Membership.Start.ALL, null));
        StreamMasker masker =
                new StreamMasker(StreamMasker.Stage.LOG, Scopes.of(new Scope("s", List.of(table))), new Masker(KEY));
        RowKey now = keyOf(table, "josé");

        assertThat(masker.apply(new Element.Write(0, now, Move.IN, now.values(), null)))
                .isNotNull();
        assertThat(masker.apply(new Element.Write(0, keyOf(table, "jose "), Move.OUT, null, null)))
                .isNull();
        assertThat(masker.apply(new Element.Write(0, now, Move.OUT, null, null)))
                .isNotNull();
    }

    private static RowKey keyOf(TablePlan table, String value) {
        return RowKey.of(table.id(), new Row(new byte[][] {Row.cellOf(value)}));
    }

    private static Mask.AtPath at(String path, Mask mask) {
        return new Mask.AtPath(JsonPath.parse(path).orElseThrow(), mask);
    }

    private static UnaryOperator<String> mask(Kind kind, ValueForm form) {
        return mask(new ColumnMask(Mask.of(kind), form, Folding.NONE));
    }

    private static UnaryOperator<String> mask(ColumnMask mask) {
        TablePlan table = plan(mask, KEY);
        Masker masker = new Masker(KEY);
        return text ->
                masker.row(table, new Row(new byte[][] {Row.cellOf(text)})).text(0);
    }

    private static TablePlan plan(ColumnMask mask, Password key) {
        Column column = new Column(
                "value", ValueKind.OTHER, "any", null, PortableType.of(PortableType.Family.TEXT), true, false, null);
        return new TablePlan(
                        "any",
                        new TableSchema(new TableName("s", "t"), List.of(column), List.of(0)),
                        List.of(0),
                        null,
                        Map.of())
                .concealing(Concealment.of(new TableMasks(
                        MaskKey.of(key).fingerprint(),
                        Map.of("value", mask),
                        Set.of(),
                        new MaskMemory("s.t", Set.of(), Map.of(), Map.of()),
                        Map.of())));
    }
}
