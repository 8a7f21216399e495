"""Prints what pyarrow and Spark read in a folder of Parquet files: each row, and then the keys that a condition picks."""
import sys

import pyarrow.parquet
from pyspark.sql import SparkSession

folder = sys.argv[1]


def show(reader, rows, picked):
    for row in sorted(rows, key=lambda row: row["id"]):
        cells = (value.hex() if isinstance(value, (bytes, bytearray)) else str(value) for value in row.values())
        print(reader, "|".join(cell.removesuffix("+00:00") for cell in cells))
    print(reader, "picks", sorted(picked))


show(
    "pyarrow",
    pyarrow.parquet.read_table(folder).to_pylist(),
    pyarrow.parquet.read_table(folder, filters=[("status", "=", "été"), ("id", "<", 9)])["id"].to_pylist(),
)

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .getOrCreate()
)
table = spark.read.parquet(folder)
show(
    "spark",
    [row.asDict() for row in table.collect()],
    [row.id for row in table.where("status = 'été' AND id < 9").collect()],
)
