"""One module for each command, named after it, with a Typer-annotated function `command`.

Every module is imported for `vseg --help`, so heavy imports go inside the function.
"""
