"""The sections of the config. They lie below every part that uses them."""
