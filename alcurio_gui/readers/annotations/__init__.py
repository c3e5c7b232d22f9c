"""Annotation files: timed tiers of words, speakers and labels, which become turns.

`beside` finds each recording's files, and `parsing` reads each into tiers. `layers` gathers the
tiers of one name from all the files, and gives that layer a role. `turns` makes a row for each
turn, and `using` puts those rows into a table.
"""
