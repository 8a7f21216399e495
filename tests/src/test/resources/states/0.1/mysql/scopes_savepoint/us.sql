SET time_zone = '-09:30';
CREATE TABLE `orders` (
  `id` int NOT NULL,
  `r` varchar(8) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci DEFAULT NULL,
  `n` int DEFAULT NULL,
  `note` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci DEFAULT NULL,
  `big` text CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci ROW_FORMAT=DYNAMIC;
INSERT INTO orders VALUES ('4', 'US', '4', 'note', NULL);
INSERT INTO orders VALUES ('7', 'US', '7', 'note', NULL);
INSERT INTO orders VALUES ('10', 'US', '10', 'note', NULL);
CREATE TABLE `parts` (
  `id` int NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci ROW_FORMAT=DYNAMIC;
INSERT INTO parts VALUES ('1');
INSERT INTO parts VALUES ('2');
INSERT INTO parts VALUES ('3');
CREATE TABLE `penstock_progress` (
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `format` int NOT NULL,
  `lineage` longtext COLLATE utf8mb4_bin NOT NULL,
  `definition` longtext COLLATE utf8mb4_bin NOT NULL,
  `epoch` bigint NOT NULL DEFAULT '0',
  `phase` longtext COLLATE utf8mb4_bin NOT NULL,
  `log_position` longtext COLLATE utf8mb4_bin,
  `horizon` longtext COLLATE utf8mb4_bin,
  `source_time` datetime(3) DEFAULT NULL,
  `copied_rows` bigint NOT NULL DEFAULT '0',
  `moved_in` bigint NOT NULL DEFAULT '0',
  `moved_out` bigint NOT NULL DEFAULT '0',
  `updated` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO penstock_progress VALUES ('scopes_savepoint.us', '1', 'c0a63bca-2db3-4d5e-bcd7-124d3afb3706', 'orders 469aef3823d224a3 368a0a87d22aed8f 59e2d1156e3ea0fc id:412b4b88 r:27eda8e9? n:412b4b88? note:6d69bfaf? big:72354aff? @copy=1798710135915
parts e65b686190c9a264 e3b0c44298fc1c14 b1f1e1efa0422888 id:412b4b88 @copy=1798710135915', '1', 'live', 'gtid-v1:9c7393dc-f2b9-4030-acbf-4ec3ee2ee9e2:1-6', 'gtid-v1:9c7393dc-f2b9-4030-acbf-4ec3ee2ee9e2:1-5', '2026-12-31 09:42:22.338', '7', '0', '1', '0');
