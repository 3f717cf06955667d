"""Benchmarks. Run one from the checkout as `python -m bench.<name>`."""
