"""Step-by-step traces of the miners, and their rendering."""
