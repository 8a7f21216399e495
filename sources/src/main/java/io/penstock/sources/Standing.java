package io.penstock.sources;

import io.penstock.model.table.ScopeDefinition;
import io.penstock.model.table.Scopes;
import java.util.List;

/** Where the emitted stream stands, and what each scope is there. */
record Standing(Split.Log split, Scopes scopes, List<ScopeDefinition> known) {}
