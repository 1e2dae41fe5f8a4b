import pytest


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a package with those answerers visible to this process and its children, as an installer would."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")

    def add(package, source, entry_points):
        (site / f"{package}.py").write_text(source)
        info = site / f"{package}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[envqa.answerers]\n{entry_points}\n")
        return site

    return add
