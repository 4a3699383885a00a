import pytest


@pytest.fixture(autouse=True)
def scratch_home():
    """The policy never touches the disk, so these tests need no home of their own."""
