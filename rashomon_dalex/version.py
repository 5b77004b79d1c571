__version__ = "0.3.0"


def versions(*libraries: str) -> dict[str, str]:
    """Of this package, Python, and those of these distributions that are installed."""
    import platform
    from importlib import metadata

    found = {"rashomon_dalex": __version__, "Python": platform.python_version()}
    for name in libraries:
        if installed := next(iter(metadata.distributions(name=name)), None):
            found[name] = installed.version
    return found
