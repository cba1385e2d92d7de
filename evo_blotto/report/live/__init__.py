"""This package has the live pages and their server."""
