"""The blocks that games make and reports show: charts, tables, replays and the live grid."""
