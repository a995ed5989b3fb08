"""Runs a program with its launches recorded."""
