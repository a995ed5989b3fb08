"""Reads contexts and failures out of Ascend logs.

`scan` finds the lines that `forms` lists and tells by `prefix` which thread wrote each. The
handlers in `words` and `reports` fold them into the dumps and incidents of a `session`.
"""
