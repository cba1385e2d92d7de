"""An experiment's write-up."""
