package io.penstock.sinks.sql.value;

import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType.Family;
import io.penstock.sinks.engine.Unfit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A network address. Servers print one in several ways, so they are compared in the form of RFC 5952. */
public enum AddressType implements TargetType {
    /** An IP address of either version, with or without the length of a prefix. */
    IP,
    IPV4,
    IPV6,
    MAC;

    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern DOTTED = Pattern.compile(OCTET + "(?:\\." + OCTET + "){3}");
    private static final Pattern GROUP = Pattern.compile("[0-9a-f]{1,4}");
    private static final Pattern PREFIXED = Pattern.compile("([^/]+)(?:/(0|[1-9]\\d{0,2}))?");
    private static final Pattern HARDWARE = Pattern.compile("[0-9a-f]{2}(?::[0-9a-f]{2}){5}");
    private static final int GROUPS = 8;

    @Override
    public Optional<Conversion> from(Column source, boolean isKey) {
        UnaryOperator<String> spelled = text -> standardForm(text).orElse(text);
        return Optional.of(Conversion.respelled(spelled, spelled)
                        .requiring(text -> standardForm(text).isPresent(), Unfit.INVALID_VALUE)
                        .withOneSpellingIf(isKey))
                .filter(any -> source.portable().family() == Family.TEXT);
    }

    private Optional<String> standardForm(String typed) {
        String text = typed.toLowerCase(Locale.ROOT);
        return switch (this) {
            case IP -> withPrefix(text);
            case IPV4 -> Optional.of(text).filter(DOTTED.asMatchPredicate());
            case IPV6 -> groupsOf(text).map(AddressType::print);
            case MAC -> Optional.of(text.replace('-', ':')).filter(HARDWARE.asMatchPredicate());
        };
    }

    private static Optional<String> withPrefix(String text) {
        Matcher parts = PREFIXED.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        boolean isLong = text.contains(":");
        int bits = isLong ? GROUPS * Short.SIZE : Integer.SIZE;
        int prefix = parts.group(2) == null ? bits : Integer.parseInt(parts.group(2));
        return (isLong ? IPV6 : IPV4)
                .standardForm(parts.group(1))
                .filter(any -> prefix <= bits)
                .map(address -> prefix == bits ? address : address + "/" + prefix);
    }

    private static Optional<List<String>> groupsOf(String address) {
        int last = address.lastIndexOf(':') + 1;
        String text = address;
        if (DOTTED.matcher(address.substring(last)).matches()) {
            Object[] octets = Stream.of(address.substring(last).split("\\.", -1))
                    .map(Integer::valueOf)
                    .toArray();
            text = address.substring(0, last) + "%02x%02x:%02x%02x".formatted(octets);
        }
        List<List<String>> halves = Stream.of(text.split("::", -1))
                .map(half -> half.isEmpty() ? List.<String>of() : List.of(half.split(":", -1)))
                .toList();
        List<String> groups = new ArrayList<>(halves.get(0));
        if (halves.size() == 2) {
            groups.addAll(Collections.nCopies(
                    Math.max(1, GROUPS - groups.size() - halves.get(1).size()), "0"));
            groups.addAll(halves.get(1));
        }
        return halves.size() <= 2 && groups.size() == GROUPS && groups.stream().allMatch(GROUP.asMatchPredicate())
                ? Optional.of(groups.stream()
                        .map(group -> Integer.toHexString(Integer.parseInt(group, 16)))
                        .toList())
                : Optional.empty();
    }

    /** The first of the longest runs of zeros is left out, unless it is a single group. */
    private static String print(List<String> groups) {
        for (int length = GROUPS; length > 1; length--) {
            int start = Collections.indexOfSubList(groups, Collections.nCopies(length, "0"));
            if (start >= 0) {
                return String.join(":", groups.subList(0, start)) + "::"
                        + String.join(":", groups.subList(start + length, GROUPS));
            }
        }
        return String.join(":", groups);
    }
}
