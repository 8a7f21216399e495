-- One of each kind of object. Whatever has "lost" in its name cannot be carried over.
CREATE EXTENSION btree_gist;
CREATE EXTENSION fuzzystrmatch;
CREATE SCHEMA reports;
COMMENT ON SCHEMA reports IS 'It has no table';
CREATE TYPE mood AS ENUM ('calm', 'odd');
CREATE TYPE summary AS (orders bigint, total numeric);
COMMENT ON TYPE summary IS 'No column has it';
CREATE SEQUENCE invoice_numbers AS integer START 500 INCREMENT 2 CACHE 3 CYCLE;
CREATE FUNCTION doubled(n numeric) RETURNS numeric IMMUTABLE RETURN n * 2;
CREATE FUNCTION gross(n numeric) RETURNS numeric IMMUTABLE RETURN doubled(n) + 1;
CREATE FUNCTION next_invoice() RETURNS text LANGUAGE sql AS $$ SELECT 'no? ' || nextval('invoice_numbers') $$;

CREATE TABLE customers (
  id serial PRIMARY KEY,
  name text NOT NULL,
  shouted text GENERATED ALWAYS AS (upper(name)) STORED,
  mood mood,
  "odd ""note" text,
  changes integer NOT NULL DEFAULT 0
) WITH (fillfactor = 80, toast.autovacuum_enabled = false);
ALTER TABLE customers ALTER "odd ""note" SET STORAGE EXTERNAL, ALTER name SET STATISTICS 200, ALTER name SET (n_distinct = 5);
CREATE INDEX customers_by_name ON customers (name);
ALTER TABLE customers CLUSTER ON customers_by_name, REPLICA IDENTITY FULL;
CREATE STATISTICS names_and_moods ON name, mood FROM customers;

CREATE TABLE orders (
  id integer NOT NULL,
  day date NOT NULL,
  customer integer REFERENCES customers,
  net numeric CONSTRAINT positive CHECK (doubled(net) > 0),
  total numeric GENERATED ALWAYS AS (gross(net)) STORED,
  invoice text DEFAULT next_invoice(),
  PRIMARY KEY (id, day),
  UNIQUE (invoice, id, day)
) PARTITION BY RANGE (day);
CREATE INDEX orders_by_net ON orders (doubled(net));
CREATE TABLE orders_2023 PARTITION OF orders FOR VALUES FROM ('2023-01-01') TO ('2024-01-01');
CREATE TABLE orders_2024 PARTITION OF orders FOR VALUES FROM ('2024-01-01') TO ('2025-01-01') PARTITION BY HASH (id);
CREATE TABLE orders_2024_even PARTITION OF orders_2024 FOR VALUES WITH (MODULUS 2, REMAINDER 0) WITH (fillfactor = 90);
CREATE TABLE reports.orders_2024_odd PARTITION OF orders_2024 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE orders_other PARTITION OF orders DEFAULT;
CREATE INDEX only_2023 ON orders_2023 (customer);
ALTER INDEX orders_2023_doubled_idx RENAME TO renamed_2023;
ALTER TABLE orders_2023 ADD CONSTRAINT also_2023 FOREIGN KEY (id) REFERENCES customers, ADD CONSTRAINT small_2023 CHECK (net < 1000);

CREATE TABLE bookings (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  room integer,
  span int4range,
  CONSTRAINT no_overlap EXCLUDE USING gist (room WITH =, span WITH &&)
);
CREATE TABLE audit (id bigserial PRIMARY KEY, what text);

CREATE FUNCTION count_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.changes := NEW.changes + 1;
  INSERT INTO audit (what) VALUES ('changed ' || NEW.id);
  RETURN NEW;
END $$;
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO audit (what) VALUES (TG_NAME); RETURN NULL; END $$;
CREATE TRIGGER counted BEFORE INSERT OR UPDATE OF name ON customers FOR EACH ROW WHEN (NEW.name <> '') EXECUTE FUNCTION count_change();
CREATE TRIGGER noted AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION note();
CREATE CONSTRAINT TRIGGER switched_off AFTER INSERT ON bookings FOR EACH ROW EXECUTE FUNCTION note();
ALTER TABLE bookings DISABLE TRIGGER switched_off;
CREATE RULE kept AS ON DELETE TO bookings DO ALSO (INSERT INTO audit (what) VALUES ('unbooked'); NOTIFY bookings);

CREATE FUNCTION label(c customers) RETURNS text STABLE BEGIN ATOMIC SELECT c.id || ' ' || c.name; END;
REVOKE ALL ON FUNCTION label FROM PUBLIC;
CREATE FUNCTION reports.summarize() RETURNS summary LANGUAGE sql AS 'SELECT count(*), sum(total) FROM orders';
CREATE PROCEDURE rename_all(new_name text DEFAULT 'x') LANGUAGE sql AS 'UPDATE customers SET name = new_name';
CREATE FUNCTION joined(text, text) RETURNS text IMMUTABLE LANGUAGE sql AS $$ SELECT concat_ws(', ', $1, $2) $$;
CREATE AGGREGATE group_concat(text) (SFUNC = joined, STYPE = text);

CREATE VIEW reports.names WITH (security_barrier) AS SELECT c.id, c.name, soundex(c.name) FROM customers c WHERE c.id > 0 WITH CHECK OPTION;
ALTER VIEW reports.names ALTER name SET DEFAULT 'nobody';
CREATE VIEW reports.all_names AS SELECT group_concat(name ORDER BY id) AS names FROM reports.names;
CREATE TRIGGER noted INSTEAD OF INSERT ON reports.all_names FOR EACH ROW EXECUTE FUNCTION note();
CREATE MATERIALIZED VIEW reports.totals AS SELECT customers.id, customers.name, sum(net) FROM customers JOIN orders ON customer = customers.id GROUP BY customers.id;
CREATE UNIQUE INDEX totals_by_id ON reports.totals (id);

ALTER TABLE bookings ENABLE ROW LEVEL SECURITY;
CREATE POLICY anyone ON bookings USING (true);
CREATE POLICY low_rooms ON bookings AS RESTRICTIVE FOR UPDATE USING (room < 10) WITH CHECK (room < 20);

COMMENT ON TABLE customers IS 'It''s a \ comment; with ? in it';
COMMENT ON COLUMN customers."odd ""note" IS 'column';
COMMENT ON INDEX customers_by_name IS 'index';
COMMENT ON CONSTRAINT positive ON orders IS 'check';
COMMENT ON CONSTRAINT no_overlap ON bookings IS 'exclusion';
COMMENT ON TABLE orders_2023 IS 'partition';
COMMENT ON SEQUENCE bookings_id_seq IS 'identity';
COMMENT ON TRIGGER counted ON customers IS 'trigger';
COMMENT ON FUNCTION doubled IS 'function';
COMMENT ON AGGREGATE group_concat(text) IS 'aggregate';
COMMENT ON VIEW reports.names IS 'view';
COMMENT ON COLUMN reports.totals.sum IS 'column of a view';
COMMENT ON TYPE mood IS 'enum';

CREATE OPERATOR #+# (FUNCTION = joined, LEFTARG = text, RIGHTARG = text);
CREATE VIEW lost_by_operator AS SELECT name #+# name AS twice FROM customers;
ALTER TABLE bookings ADD CONSTRAINT lost_not_valid CHECK (room > 0) NOT VALID;

INSERT INTO customers (name) VALUES ('ann'), ('bob');
INSERT INTO orders (id, day, customer, net) VALUES (1, '2023-05-01', 1, 10), (2, '2024-05-01', 2, 20), (3, '2024-06-01', 2, 30), (4, '2026-05-01', 1, 40);
INSERT INTO bookings (room, span) VALUES (1, '[1,5)'), (1, '[5,9)');
