SET time_zone = '-09:30';
CREATE TABLE `orders` (
  `id` int NOT NULL,
  `r` varchar(8) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci DEFAULT NULL,
  `n` int DEFAULT NULL,
  `note` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci DEFAULT NULL,
  `big` text CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci ROW_FORMAT=DYNAMIC;
INSERT INTO orders VALUES ('2', 'US', '2', 'note', NULL);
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
INSERT INTO penstock_progress VALUES ('scopes_checkpoint.us', '1', 'fd90b86f-a83c-4f97-a657-fbe8c8d685a2', 'orders 469aef3823d224a3 368a0a87d22aed8f 59e2d1156e3ea0fc id:412b4b88 r:27eda8e9? n:412b4b88? note:6d69bfaf? big:72354aff? @copy=1798710157097
parts e65b686190c9a264 e3b0c44298fc1c14 b1f1e1efa0422888 id:412b4b88 @copy=1798710157097', '1', 'live', 'gtid-v1:29fb6126-3289-437c-b146-46b77199acfd:1-7', 'gtid-v1:29fb6126-3289-437c-b146-46b77199acfd:1-7', '2026-12-31 09:42:41.959', '7', '1', '2', '0');
