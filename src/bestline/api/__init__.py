"""The public calls and classes. They join `data`, `stats` and `show`, and compute little."""
