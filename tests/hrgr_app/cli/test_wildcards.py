from hrgr_app.cli.main import expand_wildcards


def test_wildcards_are_expanded_only_where_the_shell_does_not(tmp_path):
    (folder := tmp_path / "films [old]").mkdir()
    for name in ("b.png", "a.png", "c.txt"):
        (folder / name).touch()
    given = ["draft", str(folder / "*.png"), "Nodule?"]
    assert expand_wildcards(given, "linux") == given
    films = [str(folder / "a.png"), str(folder / "b.png")]
    assert expand_wildcards(given, "win32") == ["draft", *films, "Nodule?"]
