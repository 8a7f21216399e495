package io.penstock.tests.benchmark;

/** The rows of one table that one target must hold. */
record Slice(String table, String filter, Database target) {}
