"""The instructions of the proof machine. Operands follow the opcode, in the order shown.

Operands are registers, except `fail`, `done` and `next` (addresses) and those in capitals (numbers).
Constants live in registers too. A loop keeps its position in a `cursor` and an `end` register.
"""

# Control
LOAD = 0  # N out..            the node's slots
JUMP = 1  # next
RETURN = 2  #                  the node has all its edges
FAULT = 3  # NUMBER            the query fails with this entry of the fault list
TOO_DEEP = 4  #                the node is past the budget on depth
UNCOMPILED = 5  #              the caller must compile this shape, and ask again

# Tests
SAME = 6  # a b fail
DIFFERENT = 7  # a b fail
LESS = 8  # a b fail
AT_MOST = 9  # a b fail

# Stored facts
OPEN_INDEX = 10  # cursor end INDEX N key..
NEXT_ROW = 11  # cursor end done INDEX N out..

# Sequences
OPEN_SEQUENCE = 12  # cursor end                  the items of the query's own sequence
OPEN_NEAR = 13  # cursor end item radius
OPEN_BETWEEN = 14  # cursor end a b
NEXT_ITEM = 15  # cursor end done out
COLUMN = 16  # out fail item COLUMN
COLUMN_AT = 17  # out fail item COLUMN offset before after
GAP = 18  # out fail a b TABLE RADIUS             the table is in the code; the anchor's entry is last
WITHIN = 19  # a b radius fail
LAST_WITH_VALUE = 20  # item end COLUMN fail      no later item of the loop has the same value
COUNT_BETWEEN = 21  # out fail a b COLUMN value MOST
NEAREST = 22  # out fail item COLUMN value FORWARD

# Building an edge: one or more steps, then its end
SHARED_STEP = 23  # FEATURE                       a step with one constant feature
FACT_STEP = 24  # FEATURE source weight           the same, offset by the row's source and with a value
FEATURES = 25  # COUNT (N FUNCTOR a b c d)..      add to the step being built; N counts the functor too
MORE_ARGUMENTS = 26  # N arg..                    of the last feature
SET_VALUE = 27  # value FAULT                     of the last feature
END_STEP = 28  # DISTINCT                         1 if a feature may have been added twice
REACH = 29  # next SHAPE N slot..
DEAD_END = 30  # next

# Lookups that generators share
ABSENT = 31  # out                                put MISSING there
PRESENT = 32  # fail N result..                   none is MISSING

# Records and tasks. A record is a tag and values, and has one link, by which it heads a list or is in one.
# To run a record is to jump to its tag: there stand two registers, for the record and the task's argument.
MOVE = 33  # N (out value)..
STORE = 34  # out known TAG N value..             jumps to `known` if the query already has this record
READ = 35  # record N out..                       its first values
LINK = 36  # head record                          put the record first in the list
NEXT_RECORD = 37  # cursor done                   follow the link
CALL = 38  # record                               run it, and go on here when its tasks are done
SCHEDULE = 39  # record argument                  add a task
NEXT_TASK = 40  #                                 run the newest task, or return from the call
CHECK_DEPTH = 41  # out frame WAITING MOST        out: WAITING plus the goals that wait in the frame

# How many arguments of a feature stand in `FEATURES`. For those that it lacks, a register holds MISSING.
FIRST_ARGUMENTS = 4

# Shared features that every program has.
RESTART_FEATURE, TRUE_LOOP_FEATURE, NO_FEATURES_FEATURE = range(3)

# A solution's slots are the query's arguments.
SOLUTION_SHAPE = 0
