import pytest

from dnabarcode.api import read_reference


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Saves text or bytes under a name, over the last file of that name."""
    folder = tmp_path_factory.mktemp("inputs")

    def save(content, name="input"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def labelled(saved):
    """Reads a reference that has these headers."""

    def read(*headers, **options):
        return read_reference(saved("".join(f">{header}\nACGTTGCA\n" for header in headers)), **options)

    return read
