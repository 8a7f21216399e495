-- For MySQL and MariaDB. OWN stands for the database's name. Whatever has "lost" in its name cannot be carried over.
CREATE TABLE users (
  id integer AUTO_INCREMENT PRIMARY KEY COMMENT 'Counted, from 1', tenant integer NOT NULL DEFAULT 1,
  first varchar(20) NOT NULL COMMENT 'It''s \\ é\nDEFAULT 1', last varchar(20) NOT NULL DEFAULT '',
  whole varchar(50) GENERATED ALWAYS AS (concat(first, ' ', last)) STORED COMMENT 'Both',
  initial char(1) GENERATED ALWAYS AS (left(whole, 1)) VIRTUAL,
  seen timestamp NULL, day date GENERATED ALWAYS AS (date(seen)) VIRTUAL,
  visits integer NOT NULL DEFAULT 0, lost_secret varchar(20) COMMENT 'Hidden',
  lost_length integer GENERATED ALWAYS AS (length(lost_secret)) STORED,
  UNIQUE KEY by_whole (tenant, whole), KEY by_initial (initial)
) COMMENT 'People; ''all'' of them' COLLATE utf8mb4_unicode_ci STATS_PERSISTENT = 1 STATS_SAMPLE_PAGES = 7;
CREATE TABLE orders (id integer AUTO_INCREMENT PRIMARY KEY, buyer integer, total decimal(8, 2) NOT NULL, note varchar(40) NOT NULL DEFAULT '',
  CONSTRAINT has_buyer FOREIGN KEY (buyer) REFERENCES users (id)) CHARACTER SET latin1 ROW_FORMAT = COMPRESSED KEY_BLOCK_SIZE = 8;
CREATE TABLE journal (id integer AUTO_INCREMENT PRIMARY KEY, what varchar(40)) PARTITION BY KEY () PARTITIONS 2;
CREATE TABLE readings (id integer, day date, n integer, third decimal(9, 6) AS (n / 3) STORED, PRIMARY KEY (id, day))
  PARTITION BY RANGE (year(day)) (PARTITION y2020 VALUES LESS THAN (2021) COMMENT 'Old', PARTITION y2021 VALUES LESS THAN (2022));
CREATE TABLE stock (id integer, region char(2), PRIMARY KEY (id, region)) COLLATE utf8mb4_general_ci
  PARTITION BY LIST COLUMNS (region) (PARTITION west VALUES IN ('EU', 'US'), PARTITION east VALUES IN ('JP'));
CREATE TABLE lost_audit (id integer PRIMARY KEY);
CREATE FUNCTION taxed(amount decimal(8, 2)) RETURNS decimal(8, 2) DETERMINISTIC COMMENT 'With tax' RETURN amount * 1.2;
CREATE FUNCTION spent(who integer) RETURNS decimal(8, 2) READS SQL DATA SQL SECURITY INVOKER
  RETURN (SELECT OWN.taxed(sum(OWN.orders.total)) FROM OWN.orders WHERE buyer = who);
CREATE PROCEDURE ping(n integer) BEGIN IF n > 0 THEN CALL pong(n - 1); END IF; END;
CREATE PROCEDURE pong(n integer) BEGIN CALL OWN.ping(n); END;
SET @mode = @@sql_mode, sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES';
CREATE PROCEDURE remark(words varchar(20)) BEGIN
  -- It's a comment; with {braces} and a ?
  INSERT INTO "OWN"."journal" ("what") VALUES (words || ' é😀\');
END;
SET sql_mode = @mode;
CREATE VIEW totals AS SELECT users.id, whole, spent(users.id) AS spent FROM users JOIN orders o ON o.buyer = users.id;
CREATE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW a_view_of_a_view AS SELECT id, 'é' AS mark FROM totals WHERE spent > 0;
CREATE VIEW checked AS SELECT id, total FROM orders WHERE total > 0 WITH LOCAL CHECK OPTION;
CREATE TRIGGER second BEFORE INSERT ON orders FOR EACH ROW SET NEW.note = concat(NEW.note, 'b');
CREATE TRIGGER first BEFORE INSERT ON orders FOR EACH ROW PRECEDES second SET NEW.note = concat(NEW.note, 'a');
CREATE TRIGGER lost_last BEFORE INSERT ON orders FOR EACH ROW DELETE FROM lost_audit;
CREATE TRIGGER counted AFTER INSERT ON orders FOR EACH ROW BEGIN
  UPDATE OWN.users SET visits = visits + 1 WHERE id = NEW.buyer; CALL remark('sold');
END;
CREATE TRIGGER forgotten AFTER DELETE ON orders FOR EACH ROW INSERT INTO journal (what) VALUES ('deleted');
CREATE TRIGGER lost_secrecy BEFORE UPDATE ON users FOR EACH ROW SET NEW.lost_secret = OLD.lost_secret;
CREATE VIEW lost_secrets AS SELECT id, lost_secret FROM users;
CREATE VIEW lost_in_turn AS SELECT id FROM lost_secrets;
CREATE PROCEDURE lost_outside() SELECT * FROM users, lost_audit;
CREATE PROCEDURE lost_dynamic() BEGIN PREPARE s FROM 'SELECT * FROM OWN.users'; EXECUTE s; END;
CREATE EVENT lost_nightly ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM journal;
INSERT INTO users (tenant, first, last, lost_secret) VALUES (1, 'Ada', 'L', 'x'), (2, 'Bob', 'M', 'y');
INSERT INTO orders (buyer, total) VALUES (1, 10);
INSERT INTO readings (id, day, n) VALUES (1, '2020-05-05', 1), (2, '2021-05-05', 2);
INSERT INTO stock VALUES (1, 'EU'), (2, 'JP')
