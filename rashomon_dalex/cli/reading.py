"""The options that say how a file is read."""

import argparse

from rashomon_dalex.cli.parser import SEVERAL, Flags


def add_reading_flags(parser: argparse.ArgumentParser) -> Flags:
    """One flag for each field of `ReadOptions`."""
    flags = Flags(parser, "reading a file")
    flags.add("--delimiter", "CHAR", r"between cells, \t for a tab (default: detected)")
    flags.add("--quote", "CHAR", "around cells, single or double (default: detected)")
    flags.add("--decimal", "MARK", ". or , (default: from the file's numbers)")
    flags.add("--date-format", "FORMAT", "such as %%d/%%m/%%Y (default: from the dates)")
    flags.add("--sheet", "NAME", "of a workbook, or frame of an .RData (default: the only one)")
    flags.add("--skip-rows", "N", "lines above the header (default: detected)", type=int)
    flags.add(
        "--no-header",
        None,
        "the first row is data; the columns become V1, V2, ...",
        dest="header",
        action="store_false",
    )
    flags.add("--header-rows", "N", "the second holds variable labels (default: 1)", type=int)
    flags.add("--encoding", "NAME", "such as cp1252 (default: the file's own, or utf-8)")
    flags.add("--categorical", "COLUMN", "columns to read as categories", **SEVERAL)
    flags.add("--missing", "VALUE", "more values that mean missing", **SEVERAL)
    flags.add("--not-missing", "VALUE", "missing markers to keep as text, such as NA", **SEVERAL)
    return flags
