"""Names agree across the ways in which systems write them, and two people's do not."""

import pytest

from hrgr_core.person_names import name_key, names_agree


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("Smith, John A", "Mr JOHN SMITH", True),
        ("Smith, John", "J. Smith", True),
        ("Müller, Jörg", "MUELLER JOERG", True),
        ("Müller, Jörg", "Muller, Jorg", True),
        ("O'Brien-Lee, Ann", "Ann OBrien Lee", True),
        ("Wang, XiaoDong (王小东)", "XIAO DONG WANG", True),
        ("Wang, XiaoDong (王小东)", "王 小东", True),
        ("Иванов, Иван", "ИВАН ИВАНОВ", True),
        ("Smith, John", "Smith, Jane", False),
        ("Smith, John", "Smith, A", False),
        ("Smith, John", "Jones, John", False),
        ("J S", "John Smith", False),
        ("Wang, Wei", "Wang, Weiming", False),
        ("Wang, XiaoDong (王小东)", "王晓东", False),
        ("Wang, XiaoDong", "王小东", None),
        ("", "Smith", None),
    ],
)
def test_names_agree(one, other, agree):
    assert (names_agree(one, other), names_agree(other, one)) == (agree, agree)


def test_a_signer_is_known_without_titles_but_not_by_an_initial():
    assert name_key("Dr Ann Lee") == name_key("LEE, ANN B., M.D.")
    assert len({name_key(each) for each in ("Ann Lee", "A. Lee", "B. Lee", "李安", "李平")}) == 5
