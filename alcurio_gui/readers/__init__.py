"""Reading tables, folders of recordings, annotation files and corpora into a data set.

`loading` is the way in. A `Source` says what to read, and a table goes through these stages:

1. `formats` reads the file into a `Sheet`: its cells under the user's own headers.
2. `sheets` gives each column a `Role`, from its name (`names`) and its cells (`roles`).
3. `columns` reads the cells as their roles demand into a `Table`, which has a row for each item.
4. `tables` joins further tables, and `leaks` sets aside the numbers that are no features.
5. `recordings` measures the audio if there are no features, and `assembly` makes the `Dataset`.

A folder starts as a `Table` of its recordings (`folders`), to which `corpora` and `companions` add.
An annotation file becomes a `Sheet` of turns (`annotations`). Where only the user can decide, a
stage raises `NeedsChoice`.
"""
