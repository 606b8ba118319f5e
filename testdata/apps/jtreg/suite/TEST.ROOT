# The top of a suite of tests.
