package io.penstock.cli.cutover;

import io.penstock.cli.verify.SourceAndTarget;
import io.penstock.model.scope.Scope;
import java.util.List;

record SchemaComparison(SourceAndTarget ends, Scope scope, List<Dangling> dangling) {
    List<SchemaDifference> differences() {
        return List.of();
    }
}
