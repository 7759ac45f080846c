"""The course outside Jupyter: a static site, and figures exported as files."""
