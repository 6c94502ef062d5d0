import hostkind
import pytest
from sign_in import first_step

WORDS = {"browser": "your browser", "device-code": "ABCD-1234", "none": "EXAMPLE_TOKEN"}


@pytest.mark.parametrize("name, login", [(it["name"], it["login"]) for it in hostkind.places()])
def test_sign_in(name: str, login: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HOSTKIND_PLACE", name)
    with pytest.warns(hostkind.ProbeWarning, match="HOSTKIND_PLACE"):
        assert WORDS[login] in first_step()
