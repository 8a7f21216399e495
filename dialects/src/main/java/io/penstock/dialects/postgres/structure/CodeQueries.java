package io.penstock.dialects.postgres.structure;

import java.util.List;

/** Words functions, views, triggers, rules and row security, as rows of {@link CatalogEntry}. */
final class CodeQueries {
    // Anyone may call a new function. That is taken back if the source has done so, or if the caller would get our
    // role's rights.
    // The driver cannot tell where a BEGIN ATOMIC body ends, so one that a statement follows is quoted.
    private static final String ROUTINES = """
            SELECT p.tableoid, p.oid, 0, '', 0,
              CASE WHEN NOT closed THEN def
                WHEN p.prosqlbody IS NULL THEN def || '; ' || closing
                ELSE format('DO %L; %s', format('BEGIN EXECUTE %L; END', def), closing) END,
              NULL,
              CASE WHEN NOT l.lanpltrusted THEN format('it is in the untrusted language %s', l.lanname) END
            FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang,
            LATERAL (SELECT CASE WHEN p.prokind <> 'a' THEN pg_get_functiondef(p.oid) END AS def,
              p.prosecdef OR NOT has_function_privilege('public', p.oid, 'EXECUTE') AS closed,
              format('REVOKE ALL ON ROUTINE %s FROM PUBLIC', p.oid::regprocedure) AS closing) AS worded
            WHERE p.oid IN (SELECT oid FROM own_routine) AND p.prokind <> 'a'
            """;

    private static final String DEFINERS = """
            SELECT tableoid, oid, 0, 'EXECUTE for PUBLIC', 0, NULL, NULL,
              'it is SECURITY DEFINER, and would lend the rights of Penstock''s role. Give it its owner, and then grant it'
            FROM pg_proc WHERE oid IN (SELECT oid FROM own_routine) AND prosecdef AND has_function_privilege('public', oid, 'EXECUTE')
            """;

    private static final String AGGREGATES = """
            SELECT p.tableoid, p.oid, 0, '', 0,
              format('CREATE OR REPLACE AGGREGATE %s.%I(%s) (%s)', p.pronamespace::regnamespace, p.proname,
                coalesce(nullif(pg_get_function_arguments(p.oid), ''), '*'),
                concat_ws(', ', 'SFUNC = ' || aggtransfn, 'STYPE = ' || format_type(aggtranstype, NULL),
                  'SSPACE = ' || nullif(aggtransspace, 0)::text, 'INITCOND = ' || quote_literal(agginitval),
                  'FINALFUNC = ' || nullif(aggfinalfn, 0)::regproc, CASE WHEN aggfinalextra THEN 'FINALFUNC_EXTRA' END,
                  'FINALFUNC_MODIFY = ' || (modify ->> aggfinalmodify::text),
                  'COMBINEFUNC = ' || nullif(aggcombinefn, 0)::regproc, 'SERIALFUNC = ' || nullif(aggserialfn, 0)::regproc,
                  'DESERIALFUNC = ' || nullif(aggdeserialfn, 0)::regproc,
                  'MSFUNC = ' || nullif(aggmtransfn, 0)::regproc, 'MINVFUNC = ' || nullif(aggminvtransfn, 0)::regproc,
                  'MSTYPE = ' || format_type(nullif(aggmtranstype, 0), NULL), 'MSSPACE = ' || nullif(aggmtransspace, 0)::text,
                  'MINITCOND = ' || quote_literal(aggminitval),
                  'MFINALFUNC = ' || nullif(aggmfinalfn, 0)::regproc, CASE WHEN aggmfinalextra THEN 'MFINALFUNC_EXTRA' END,
                  'MFINALFUNC_MODIFY = ' || (modify ->> aggmfinalmodify::text),
                  (SELECT format('SORTOP = OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname) FROM pg_operator WHERE oid = aggsortop),
                  CASE WHEN aggkind = 'h' THEN 'HYPOTHETICAL' END,
                  CASE p.proparallel WHEN 's' THEN 'PARALLEL = SAFE' WHEN 'r' THEN 'PARALLEL = RESTRICTED' END))
                || CASE WHEN has_function_privilege('public', p.oid, 'EXECUTE') THEN ''
                  ELSE format('; REVOKE ALL ON ROUTINE %s FROM PUBLIC', p.oid::regprocedure) END,
              NULL, NULL
            FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid,
              jsonb_build_object('r', 'READ_ONLY', 's', 'SHAREABLE', 'w', 'READ_WRITE') AS modify
            WHERE p.oid IN (SELECT oid FROM own_routine)
            """;

    // A materialized view is filled by a statement of its own, which the job's writes need not wait for.
    private static final String VIEWS = """
            SELECT c.tableoid, c.oid, 0, '', 0,
              format('CREATE %s VIEW %s%s AS', CASE c.relkind WHEN 'v' THEN 'OR REPLACE' ELSE 'MATERIALIZED' END, c.oid::regclass,
                  (SELECT ' WITH (' || string_agg(format('%I = %L', option_name, option_value), ', ') || ')'
                   FROM pg_options_to_table(c.reloptions)))
                || rtrim(pg_get_viewdef(c.oid), ';') || CASE c.relkind WHEN 'v' THEN '' ELSE ' WITH NO DATA' END,
              NULL, NULL
            FROM pg_class c WHERE c.oid IN (SELECT oid FROM own_view)
            UNION ALL SELECT tableoid, oid, 0, 'content', 0, 'REFRESH MATERIALIZED VIEW ' || oid::regclass, 'SELECT', NULL
            FROM pg_class WHERE oid IN (SELECT oid FROM own_view) AND relkind = 'm' AND relispopulated
            UNION ALL SELECT 'pg_class'::regclass, indexrelid, 0, '', indrelid, pg_get_indexdef(indexrelid), NULL, NULL
            FROM pg_index WHERE indrelid IN (SELECT oid FROM own_view) AND indisvalid
            UNION ALL SELECT d.tableoid, d.oid, 0, '', adrelid, alteration || ' SET DEFAULT ' || pg_get_expr(adbin, adrelid),
              alteration || ' DROP DEFAULT', NULL
            FROM pg_attrdef d JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum,
              format('ALTER VIEW %s ALTER COLUMN %I', adrelid::regclass, attname) AS alteration
            WHERE adrelid IN (SELECT oid FROM own_view)
            """;

    // Each trigger and rule fires for the application as at the source, and never in the replica role in which we
    // write.
    private static final String TRIGGERS_AND_RULES = """
            WITH code(class, oid, home, kind, name, mode, def) AS (
              SELECT tableoid, oid, tgrelid, 'TRIGGER', tgname, tgenabled, pg_get_triggerdef(oid) FROM pg_trigger
              WHERE tgrelid IN (SELECT oid FROM relation) AND NOT tgisinternal AND tgparentid = 0
              UNION ALL SELECT tableoid, oid, ev_class, 'RULE', rulename, ev_enabled, rtrim(pg_get_ruledef(oid), ';') FROM pg_rewrite
              WHERE ev_class IN (SELECT oid FROM relation) AND rulename <> '_RETURN')
            SELECT class, oid, 0, '', home,
              def || CASE WHEN mode IN ('D', 'R') THEN format('; ALTER TABLE %s DISABLE %s %I', home::regclass, kind, name) ELSE '' END,
              NULL, NULL
            FROM code
            UNION ALL SELECT class, oid, 0, CASE mode WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE REPLICA' END, home, NULL, NULL,
              'it would then act on Penstock''s writes'
            FROM code WHERE mode IN ('A', 'R')
            """;

    private static final String ROW_SECURITY = """
            SELECT tableoid, oid, 0, '', polrelid, NULL, NULL, 'who may do what is not copied' FROM pg_policy WHERE polrelid IN (SELECT oid FROM t)
            UNION ALL SELECT tableoid, oid, 0, 'ROW LEVEL SECURITY', oid, NULL, NULL, 'who may do what is not copied'
            FROM pg_class WHERE oid IN (SELECT oid FROM t) AND (relrowsecurity OR relforcerowsecurity)
            """;

    static final List<String> ALL = List.of(ROUTINES, DEFINERS, AGGREGATES, VIEWS, TRIGGERS_AND_RULES, ROW_SECURITY);

    private CodeQueries() {}
}
