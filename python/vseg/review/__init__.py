"""A page on this machine in which to check and correct a run: a thin layer over `vseg.editing`."""
