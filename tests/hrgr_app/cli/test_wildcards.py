from hrgr_app.cli.wildcards import expanded


def test_wildcards_are_expanded_only_where_the_shell_does_not(tmp_path):
    (folder := tmp_path / "films [old]").mkdir()
    for name in ("b.png", "a.png", "c.txt"):
        (folder / name).touch()
    given = ["draft", str(folder / "*.png"), "Nodule?"]
    assert expanded(given, "linux") == given
    films = [str(folder / "a.png"), str(folder / "b.png")]
    assert expanded(given, "win32") == ["draft", *films, "Nodule?"]
