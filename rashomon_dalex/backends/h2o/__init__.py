"""The only code that talks to H2O."""
