"""Runs a query against a timeline. It reads no English, and writes none."""
