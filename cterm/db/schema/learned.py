"""The tables that a build learns."""
