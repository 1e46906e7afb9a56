"""The contract between the core and its plugins, and the registry that finds them."""
