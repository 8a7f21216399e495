package io.penstock.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.job.link.LinkText;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.access.Endpoint;
import io.penstock.model.table.TableRequest;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes a commented pipeline file to start from. It holds no password, but names a variable for each. */
public final class StarterFile {

    private static final String ABOUT_TABLES = """
        tables:
          # A table with nothing after it is copied whole. To take only some of its rows or columns:
          #   orders: region = 'EU'
          #   customers: {where: "country in ('de', 'fr')", exclude: [card_number]}
          # One pattern can stand for many of these lines, and an exact name wins over it:
          #   "*": tenant_id = 42
          #   "log_*": {skip: true}
        """;
    private static final String ABOUT_LINKS = """
            tables:
              # A table that follows another gets the rows that join that one's. One that is referenced by another gets
              # the rows that those refer to. To have the foreign keys say this at every start, keep the filters and write:
              #   "*": {related: true}
            """;
    private static final String BACKUP = """
        # A target, a backup, or both.
        # target:
        #   url: postgres://sync@replica.example/copy
        #   password: ${PENSTOCK_TARGET_PASSWORD}
        backup:
          path: %s-backup  # a directory beside this file, or s3://bucket/prefix
        """;

    private final StringBuilder text = new StringBuilder();

    private StarterFile() {}

    /** Without a target, the rows go to a backup, which needs no other server. */
    public static String of(Endpoint source, @Nullable Endpoint target, Survey survey, @Nullable Tenant tenant) {
        StarterFile file = new StarterFile();
        String name = nameFor(source);
        file.comment("", "Edit this file, and then give it to the commands check and run.");
        survey.problems().forEach(problem -> file.comment("", "To mend first: " + problem));
        file.text.append("name: ").append(name).append("  # also names what it makes at the source and the target\n");
        file.login(source);
        if (tenant == null) {
            file.text.append(ABOUT_TABLES);
            survey.tables().forEach(file::table);
        } else {
            file.linkedTables(tenant);
        }
        file.personalColumns(survey.tables().stream()
                .filter(table -> tenant == null || !tenant.leftOut().contains(table))
                .toList());
        if (target == null) {
            file.text.append(BACKUP.formatted(name));
        } else {
            file.login(target);
            file.text.append("# backup:\n#   path: %s-backup  # a directory, or s3://bucket/prefix\n".formatted(name));
        }
        return file.text.toString();
    }

    /** Returns the variable in which a command looks for one of an endpoint's secrets, such as PENSTOCK_SOURCE_PASSWORD. */
    public static String variableFor(Endpoint endpoint, String secret) {
        return ("penstock_" + endpoint.role() + "_" + secret).replace('-', '_').toUpperCase(Locale.ROOT);
    }

    private static String nameFor(Endpoint source) {
        String name = source.database().replaceAll("[^A-Za-z0-9_-]+", "-").replaceAll("^-+|-+$", "");
        return name.isEmpty() || name.equals("null")
                ? "pipeline"
                : name.substring(0, Math.min(name.length(), Pipeline.MAX_NAME_LENGTH));
    }

    private void login(Endpoint endpoint) {
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        new TreeMap<>(endpoint.parameters())
                .forEach((name, value) -> query.add(name + "="
                        + (name.toLowerCase(Locale.ROOT).contains("password")
                                ? "${" + variableFor(endpoint, name) + "}"
                                : encode(value).replace("%2F", "/"))));
        text.append("%s:\n  url: %s://%s@%s/%s%s\n"
                .formatted(
                        endpoint.role(),
                        endpoint.engine(),
                        encode(endpoint.user()),
                        endpoint.hosts(),
                        encode(endpoint.database()),
                        query));
        text.append("  %spassword: ${%s}  # export it; or use password-file or password-command\n"
                .formatted(endpoint.password() == null ? "# " : "", variableFor(endpoint, "password")));
    }

    private void table(Survey.Table table) {
        String key = "  " + LinkText.scalar(table.name()) + ":";
        if (table.mode() == TableRequest.Mode.FOLLOW) {
            comment(key + "  ", table.remark());
        } else if (table.mode() == TableRequest.Mode.COPY_ONLY) {
            comment("  ", table.remark());
            text.append(key).append(" {copy-only: true}  # copied once, and NOT kept current\n");
        } else {
            comment("  ", table.remark());
            text.append(key).append(" {skip: true}\n");
        }
    }

    /** A table that is left out gets no entry, since a bare one or a copy-only one would take every tenant's rows. */
    private void linkedTables(Tenant tenant) {
        text.append(ABOUT_LINKS);
        tenant.warnings().forEach(warning -> comment("  ", warning + "."));
        tenant.entries().forEach((name, entry) -> text.append("  %s: %s\n".formatted(name, entry)));
        tenant.leftOut()
                .forEach(table -> comment(
                        "  ",
                        "%s is left out. %s"
                                .formatted(
                                        table.name(),
                                        table.mode() == TableRequest.Mode.FOLLOW
                                                ? "No foreign key reaches it."
                                                : table.remark())));
    }

    private void personalColumns(List<Survey.Table> tables) {
        List<Survey.Table> personal =
                tables.stream().filter(table -> table.masks() != null).toList();
        if (!personal.isEmpty()) {
            comment(
                    "",
                    "These columns look personal. To hide them, add each mask to its table's entry, and give a key:");
            personal.forEach(table ->
                    comment("", "  %s: {%s}".formatted(LinkText.scalar(table.name()), table.masks())));
            text.append("# masking:\n#   key: ${MASK_KEY}\n");
        }
    }

    private void comment(String before, String comment) {
        text.append(before)
                .append("# ")
                .append(LinkText.UNPRINTABLE.matcher(comment).replaceAll(" "))
                .append('\n');
    }

    private static String encode(String part) {
        return URLEncoder.encode(part, UTF_8).replace("+", "%20");
    }
}
