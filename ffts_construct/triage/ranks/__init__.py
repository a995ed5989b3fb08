"""Names the rank that a job's other ranks wait for.

jobs     tells the jobs and restarts of an input apart
job      gives each process one state, and fills the communicators
clocks   puts the hosts on one clock
waits    draws who waits for whom
case     what the rules look at
present  the causes that rest on lines that are there
absent   those that rest on a rank's absence
verdict  the whole, and the public call
"""
