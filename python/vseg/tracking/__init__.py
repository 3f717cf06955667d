"""Objects: which proposals continue which, which are real, when they end, and their pixels."""
