"""With `pytest --tfmatrix`, each cell of a case file is a test. Without it, little is imported."""

import pytest

from tfmatrix.model.backends import BACKEND_CHOICES


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tfmatrix")
    group.addoption("--tfmatrix", action="store_true", help="Collect tfmatrix case files as tests.")
    for name, metavar, text in (
        ("tf", "RELEASES", "The readers. Default: those of the default profile."),
        ("writer", "RELEASES", "Save on these, and read on each reader."),
        ("device", "NAMES", "Such as cpu,gpu."),
        ("allow", "PATH", "Let jobs read and write this file or folder."),
    ):
        group.addoption(f"--tfmatrix-{name}", action="append", metavar=metavar, help=text)
    group.addoption("--tfmatrix-backend", choices=BACKEND_CHOICES)
    for name, text in (
        ("no-cache", "Measure every step again."),
        ("allow-network", "Let jobs open connections."),
        ("no-sandbox", "On venv, run jobs with all your rights."),
    ):
        group.addoption(f"--tfmatrix-{name}", action="store_true", help=text)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("tfmatrix"):
        from tfmatrix.pytest_items import Cases

        config.pluginmanager.register(Cases(config), "tfmatrix-cases")
