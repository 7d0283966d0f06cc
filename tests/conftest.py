pytest_plugins = ["tests.server"]
