"""CSV, TSV, spreadsheets and other flat rows."""
