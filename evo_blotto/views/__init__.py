"""Games make these blocks and reports show them: charts, tables, replays and the live grid."""
