"""Read JSON Lines without changing a value."""

import duckdb
import polars as pl

from cterm.errors import CtermError
from cterm.files.header import ROW
from cterm.files.text import split_lines


def read_json_lines(text: str, origin: object) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One column a key, twice: its values as text (after the column ROW), and as JSON."""
    lines = split_lines(text).to_frame().with_row_index("row", 1).filter(pl.col("line").str.contains(r"\S"))
    if lines.is_empty():
        raise CtermError(f"{origin} is empty. It needs one JSON object a line.")
    with duckdb.connect() as connection:
        connection.register("lines", lines.rechunk().__arrow_c_stream__())
        connection.execute(
            "CREATE TABLE objects AS SELECT row, try(line::JSON::MAP(TEXT, JSON)) AS cells FROM lines"
        )
        if bad := connection.sql("SELECT row FROM objects WHERE cells IS NULL ORDER BY row").fetchone():
            raise CtermError(
                f"{origin}, line {bad[0]} is not a JSON object with distinct keys. "
                'Write one a line, such as {"term": "asthma"}.'
            )
        cells = pl.DataFrame(
            connection.sql(
                "SELECT row, key, value ->> '$' AS text, value::TEXT AS json "
                "FROM (SELECT row, unnest(map_entries(cells), recursive := true) FROM objects)"
            )
        )
    rows = lines.select("row")
    texts, values = {ROW: rows["row"]}, {}
    for (key,), part in cells.partition_by("key", as_dict=True).items():
        column = rows.join(part, on="row", how="left", maintain_order="left")
        texts[key or "column"], values[key or "column"] = column["text"], column["json"]
    return pl.DataFrame(texts), pl.DataFrame(values)
