"""The workbench: the library behind forms and a JSON API. It has no analysis of its own."""
