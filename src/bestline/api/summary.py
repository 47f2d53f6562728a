"""Pickles of a `Summary` that release 0.1.0 stored name this module, and must keep opening."""

from bestline.lines.summary import Summary as Summary
