package io.penstock.cli.common;

import io.penstock.job.pipeline.TargetNaming;
import io.penstock.job.restore.RestoreNames;
import io.penstock.model.error.PenstockException;
import io.penstock.model.table.OnTarget;
import io.penstock.model.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Option;

/** The names that restored tables get. */
public final class NameArguments {
    @Option(
            names = "--rename",
            paramLabel = "TABLE=NAME",
            split = ",",
            description = "Restore a table under another name, as in users=people or users=crm.people.")
    private List<String> renames = new ArrayList<>();

    @Option(
            names = {"--schemas", "--schema"},
            paramLabel = "FROM=TO",
            split = ",",
            description =
                    "Restore a schema or a MySQL database under another name. A name alone is for the default one.")
    private List<String> schemas = new ArrayList<>();

    public RestoreNames names() {
        Map<String, OnTarget> tables = new HashMap<>();
        for (String typed : renames) {
            Function<String, PenstockException> error = errorIn("--rename", typed);
            int sign = typed.indexOf('=');
            if (sign <= 0) {
                throw error.apply("it needs a table and its new name, as in users=people.");
            }
            OnTarget wanted = TargetNaming.rename(OnTarget.AS_AT_SOURCE, typed.substring(sign + 1), error);
            if (tables.put(typed.substring(0, sign), wanted) != null) {
                throw error.apply("that table has a new name already.");
            }
        }
        Map<String, String> bySchema = new HashMap<>();
        for (String typed : schemas) {
            Function<String, PenstockException> error = errorIn("--schemas", typed);
            int sign = typed.indexOf('=');
            String from = sign < 0 ? TableName.PUBLIC : TargetNaming.schema(typed.substring(0, sign), error);
            if (bySchema.put(from, TargetNaming.schema(typed.substring(sign + 1), error)) != null) {
                throw error.apply("that schema has a new name already.");
            }
        }
        return new RestoreNames(tables, bySchema);
    }

    private static Function<String, PenstockException> errorIn(String option, String typed) {
        return message -> Arguments.wrong("Cannot read %s %s: %s".formatted(option, typed, message));
    }
}
