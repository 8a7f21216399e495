package io.penstock.job.mask;

import io.penstock.model.mask.Mask;
import io.penstock.model.mask.TableMasks;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Guesses from their names and types which columns hold personal data. It reads no row, so it can only be a hint. */
public final class PersonalColumns {
    private static final Set<PortableType.Family> TEXTS = Set.of(PortableType.Family.TEXT);
    private static final Set<PortableType.Family> CODES =
            Set.of(PortableType.Family.TEXT, PortableType.Family.INTEGER, PortableType.Family.DECIMAL);
    private static final Set<PortableType.Family> DATES = Set.of(
            PortableType.Family.DATE,
            PortableType.Family.TIMESTAMP,
            PortableType.Family.INSTANT,
            PortableType.Family.TEXT);
    private static final Set<PortableType.Family> SECRETS =
            Set.of(PortableType.Family.TEXT, PortableType.Family.BYTES, PortableType.Family.UUID);
    private static final Pattern OF_PEOPLE = Pattern.compile(
            "(.*_)?(user|customer|person|people|member|employee|contact|patient|client|student|author|profile)s?");
    private static final Pattern NOT_THE_VALUE = Pattern.compile(
            "(is|has)_.*|.*_(at|type|kind|status|count|verified|enabled|template|subject|format)|.*(?<!tax|national)_id");

    /** The first sign that fits applies. */
    private static final List<Sign> SIGNS = List.of(
            new Sign("e_?mail", TEXTS, Mask.Kind.EMAIL),
            new Sign(
                    "(first|last|middle|full|given|family|sur|maiden|real|display|nick|holder|contact)_?name",
                    TEXTS,
                    Mask.Kind.NAME),
            new Sign("user_?name|login|ip(_?address|v4|v6)?", TEXTS, Mask.Kind.HASH),
            new Sign("password|passwd|secret|token|api_?key|private_?key|session_(key|data)", SECRETS, Mask.Kind.HASH),
            new Sign("(date_of_)?birth(_?date|day)?|dob|born", DATES, Mask.Kind.SHIFT_DATE),
            new Sign(
                    "(tele)?phone|mobile|fax|ssn|social_security|passport|(tax|national)_(id|number)|iban|(card|account|licen[cs]e)_(number|no)|credit_card|salary|zip(_?code)?|post(al)?_?code",
                    CODES,
                    Mask.Kind.SCRAMBLE),
            new Sign("address\\d?|street\\d?", TEXTS, Mask.Kind.SCRAMBLE));

    private record Sign(Pattern words, Set<PortableType.Family> types, Mask.Kind mask) {
        Sign(String words, Set<PortableType.Family> types, Mask.Kind mask) {
            this(Pattern.compile("(?:^|_)(?:%s)(?:e?s)?(?:$|_)".formatted(words)), types, mask);
        }
    }

    private PersonalColumns() {}

    /** Returns the delivered columns that look personal and that the file does not name, each with a mask that may suit it. */
    public static Map<String, Mask.Kind> unmaskedIn(TablePlan table) {
        TableMasks masks = table.concealment().masks();
        Map<String, Mask.Kind> found = new LinkedHashMap<>();
        for (Column column : table.output().columns()) {
            if (masks == null
                    || !(masks.columns().containsKey(column.name())
                            || masks.memory().named().containsKey(column.name()))) {
                guess(table.name().name(), column).ifPresent(mask -> found.put(column.name(), mask));
            }
        }
        return found;
    }

    private static Optional<Mask.Kind> guess(String table, Column column) {
        String name = inWords(column.name());
        String type = column.type().toLowerCase(Locale.ROOT);
        if (type.matches("inet\\d?")) {
            return Optional.of(Mask.Kind.HASH);
        } else if (NOT_THE_VALUE.matcher(name).matches() || type.matches("(?s)(enum|set|tinyint)\\b.*")) {
            return Optional.empty();
        }
        String meant = name.equals("name") && OF_PEOPLE.matcher(inWords(table)).matches() ? "full_name" : name;
        return SIGNS.stream()
                .filter(sign -> sign.types().contains(column.portable().family())
                        && sign.words().matcher(meant).find())
                .map(Sign::mask)
                .findFirst();
    }

    /** Turns {@code firstName} into {@code first_name}. */
    private static String inWords(String name) {
        return name.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})|[\\s-]+", "_").toLowerCase(Locale.ROOT);
    }
}
