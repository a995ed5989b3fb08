"""Reads contexts and failures out of Ascend logs.

paste      undoes what terminals, browsers and collectors do to a log
scan       finds the lines that matter, and tells by `prefix` who wrote each
lines      makes an event of each such line, and knows nothing of other lines
dumps      gathers context words, and makes one event of each dump
split      sorts the events by process
correlate  says which events belong to one task
facts      makes failures of those
join       gives each failure its dumps
"""
