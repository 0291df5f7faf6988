from itertools import count, islice

from hrgr_core.imaging.reading_ahead import reading_ahead


def test_each_study_gets_its_own_images_in_order():
    studies = [[f"{number}-{view}" for view in range(number % 3)] for number in range(150)]
    assert list(reading_ahead(studies, str)) == studies


def test_only_so_many_studies_are_read_ahead():
    numbers = count()
    assert list(islice(reading_ahead(([n] for n in numbers), str), 2)) == [["0"], ["1"]]
    assert 2 < next(numbers) < 100
