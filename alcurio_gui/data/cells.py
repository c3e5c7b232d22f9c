"""What the cells of a column say."""

import polars as pl

# A spreadsheet runs text that starts like this, unless an apostrophe comes first.
_FORMULA = r"'*[=+\-@\t\r]"


def guarded(texts: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_number = texts.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    return texts.zip_with(is_number, texts.str.replace(f"^({_FORMULA})", "'$1"))
