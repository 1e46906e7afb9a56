"""Stage 5: tables, exports, reports and the trained file."""
