"""The desktop application and the command line. Never imports torch."""
