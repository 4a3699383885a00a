import pytest

from tests.tools import wine


@pytest.mark.wine
@pytest.mark.timeout(400)
def test_the_flow_on_windows_against_this_systems_chromium(chromium, monkeypatch, capfd):
    monkeypatch.setenv("AGAA_LENT_CHROMIUM", str(chromium.port))
    code = wine.run_python("-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/windows/test_flow.py")
    output = capfd.readouterr().out
    assert (code, "1 passed" in output) == (0, True), output
