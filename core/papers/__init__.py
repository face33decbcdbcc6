"""Sheets and charts as pages of text, lines and dots, which a PDF library then writes."""
